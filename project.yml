title: spacy-probe
description: >-
  Induce dependency trees from a language model, and score them against Universal
  Dependencies. Overrides need the folder: `spacy project run evaluate . --vars.treebank PATH`.

# An empty value means the default.
vars:
  treebank: assets/en_sample.conllu
  output: results
  model: ""
  method: ""
  decoder: ""
  protocol: ""
  fitted: ""
  precision: ""
  lang: ""
  limit: ""
  every: 1
  gpu_id: -1
  sweep: configs/sweep.cfg

directories: [assets]

assets:
  - dest: assets/en_pud-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-PUD/r2.9/en_pud-ud-test.conllu
    checksum: 343c034c69766dd6f1f811b03845b87f
  - dest: assets/zh_pud-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-PUD/r2.9/zh_pud-ud-test.conllu
    checksum: c2409805b509c9cda0ce6818b1740794
  - dest: assets/en_pud-r2.4.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-PUD/r2.4/en_pud-ud-test.conllu
    checksum: 96e127f56cdb4c3cbc9324d445b2e25f
  - dest: assets/fr_pud-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_French-PUD/r2.9/fr_pud-ud-test.conllu
    checksum: 7776ebd5bd45d6c53f92f4295e6b59f3
  - dest: assets/ar_pud-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Arabic-PUD/r2.9/ar_pud-ud-test.conllu
    checksum: 3e249f20c2edd01e5bb37aad51c790ca
  - dest: assets/en_ewt-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.9/en_ewt-ud-dev.conllu
    checksum: 0a56a10f0209307bb8f729e29a140ef7
  - dest: assets/zh_gsd-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Chinese-GSD/r2.9/zh_gsd-ud-dev.conllu
    checksum: 2694784f4f01d10f9c06dcc451e21bbd
  - dest: assets/de_gsd-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_German-GSD/r2.9/de_gsd-ud-dev.conllu
    checksum: 3ad543a7e7646edf9e6ad3dcf899cef3
  - dest: assets/es_gsd-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Spanish-GSD/r2.9/es_gsd-ud-dev.conllu
    checksum: 76bbb20ac5e6828250e080d580db9d9a
  - dest: assets/ru_gsd-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Russian-GSD/r2.9/ru_gsd-ud-dev.conllu
    checksum: cb74419deb8d3eaf7534884df1d5df06
  - dest: assets/fa_seraji-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Persian-Seraji/r2.9/fa_seraji-ud-dev.conllu
    checksum: 3b0960433c09c579f364fed4f8b942de
  - dest: assets/ja_gsd-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Japanese-GSD/r2.9/ja_gsd-ud-dev.conllu
    checksum: 8856fa60d7d650bdf22e3e247524a906
  - dest: assets/ko_gsd-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Korean-GSD/r2.9/ko_gsd-ud-dev.conllu
    checksum: c9b52fca9cfcb81a8bdaffbac4ad97ea
  - dest: assets/tr_boun-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Turkish-BOUN/r2.9/tr_boun-ud-dev.conllu
    checksum: 12a9a8d60b52aa33b46f8898f9deca54

# `python -m spacy_probe.cli.project` is `spacy probe`, without the options that are left empty and
# the quotes that spaCy leaves on Windows. Quote a whole argument, never a part of one.
#
# No command lists deps or outputs. spaCy's skip check would not notice a changed model or
# package, and the matrix cache already makes a rerun cheap.
commands:
  - name: evaluate
    help: Score a probe beside the baselines, print the table and write report.html.
    script:
      - >-
        python -m spacy_probe.cli.project evaluate "${vars.treebank}"
        --output "${vars.output}/evaluate"
        --model "${vars.model}" --method "${vars.method}" --decoder "${vars.decoder}"
        --protocol "${vars.protocol}" --fitted "${vars.fitted}"
        --precision "${vars.precision}" --lang "${vars.lang}"
        --limit "${vars.limit}" --every=${vars.every} --gpu-id=${vars.gpu_id}

  - name: convert
    help: Convert the treebank to spaCy's binary format.
    script:
      - >-
        python -m spacy_probe.cli.project convert "${vars.treebank}"
        "${vars.output}/treebank.spacy"

  - name: replicate
    help: Reproduce both papers, and write their figures beside ours.
    script:
      - >-
        python -m spacy_probe.cli.project replicate assets --output "${vars.output}/replication"
        --model "${vars.model}" --precision "${vars.precision}"
        --limit "${vars.limit}" --every=${vars.every} --gpu-id=${vars.gpu_id}

  - name: sweep
    help: Score models x methods x layers x decoders x treebanks.
    script:
      - >-
        python -m spacy_probe.cli.project sweep "${vars.sweep}" --output "${vars.output}/sweep"
        --gpu-id=${vars.gpu_id}

  - name: models
    help: Compare six models by saliency, self-trained probe and supervised ceiling.
    script:
      - >-
        python -m spacy_probe.cli.project sweep configs/models.cfg --output "${vars.output}/models"
        --gpu-id=${vars.gpu_id}

  - name: self-train
    help: Rebuild the shipped self-trained weights from the words of the dev treebanks.
    script:
      - >-
        python -m spacy_probe.cli.project fit
        assets/de_gsd-dev-r2.9.conllu assets/en_ewt-dev-r2.9.conllu assets/es_gsd-dev-r2.9.conllu
        assets/fa_seraji-dev-r2.9.conllu assets/ja_gsd-dev-r2.9.conllu assets/ko_gsd-dev-r2.9.conllu
        assets/ru_gsd-dev-r2.9.conllu assets/tr_boun-dev-r2.9.conllu assets/zh_gsd-dev-r2.9.conllu
        --model FacebookAI/xlm-roberta-base
        --output configs/fitted/xlm-roberta-base --gpu-id=${vars.gpu_id}
      - >-
        python -m spacy_probe.cli.project fit
        assets/de_gsd-dev-r2.9.conllu assets/en_ewt-dev-r2.9.conllu assets/es_gsd-dev-r2.9.conllu
        assets/fa_seraji-dev-r2.9.conllu assets/ja_gsd-dev-r2.9.conllu assets/ko_gsd-dev-r2.9.conllu
        assets/ru_gsd-dev-r2.9.conllu assets/tr_boun-dev-r2.9.conllu assets/zh_gsd-dev-r2.9.conllu
        --model google-bert/bert-base-multilingual-cased --max-words 50000
        --output configs/fitted/bert-base-multilingual-cased --gpu-id=${vars.gpu_id}
      - >-
        python -m spacy_probe.cli.project fit
        assets/en_ewt-dev-r2.9.conllu
        --model google-bert/bert-base-cased
        --output configs/fitted/bert-base-cased --gpu-id=${vars.gpu_id}
      - >-
        python -m spacy_probe.cli.project fit
        assets/en_ewt-dev-r2.9.conllu
        --model openai-community/gpt2
        --output configs/fitted/gpt2 --gpu-id=${vars.gpu_id}
