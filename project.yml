title: spacy-probe
description: >-
  Induce dependency trees from a masked language model, and score them against Universal
  Dependencies. Overrides need the folder: `spacy project run evaluate . --vars.treebank PATH`.

# An empty value means the default.
vars:
  treebank: assets/en_sample.conllu
  output: results
  model: ""
  method: ""
  decoder: ""
  protocol: ""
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

# No command lists deps or outputs. spaCy's skip check would not notice a changed model or
# package, and the matrix cache already makes a rerun cheap.
commands:
  - name: evaluate
    help: Score a probe beside the baselines, print the table and write report.html.
    script:
      - >-
        python -m spacy probe evaluate "${vars.treebank}" --output "${vars.output}/evaluate"
        --model="${vars.model}" --method="${vars.method}" --decoder="${vars.decoder}"
        --protocol="${vars.protocol}" --precision="${vars.precision}" --lang="${vars.lang}"
        --limit="${vars.limit}" --every=${vars.every} --gpu-id=${vars.gpu_id}

  - name: convert
    help: Convert the treebank to spaCy's binary format.
    script:
      - python -m spacy probe convert "${vars.treebank}" "${vars.output}/treebank.spacy"

  - name: replicate
    help: Reproduce both papers, and write their figures beside ours.
    script:
      - >-
        python -m spacy probe replicate assets --output "${vars.output}/replication"
        --model="${vars.model}" --precision="${vars.precision}"
        --limit="${vars.limit}" --every=${vars.every} --gpu-id=${vars.gpu_id}

  - name: sweep
    help: Score models x methods x layers x decoders x treebanks.
    script:
      - >-
        python -m spacy probe sweep "${vars.sweep}" --output "${vars.output}/sweep"
        --gpu-id=${vars.gpu_id}
