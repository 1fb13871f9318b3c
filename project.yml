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
  # The files that shipped weights are fitted to; training/treebanks.py lists the same.
  training: >-
    assets/cy_ccg-dev-r2.9.conllu assets/de_gsd-dev-r2.9.conllu assets/en_ewt-dev-r2.9.conllu
    assets/en_ewt-test-r2.9.conllu assets/es_gsd-dev-r2.9.conllu assets/fa_seraji-dev-r2.9.conllu
    assets/hr_set-dev-r2.9.conllu assets/hy_armtdp-dev-r2.9.conllu assets/ja_gsd-dev-r2.9.conllu
    assets/ko_gsd-dev-r2.9.conllu assets/lv_lvtb-dev-r2.9.conllu assets/mr_ufal-train-r2.9.conllu
    assets/nl_alpino-dev-r2.9.conllu assets/ro_rrt-dev-r2.9.conllu assets/ru_gsd-dev-r2.9.conllu
    assets/te_mtg-train-r2.9.conllu assets/tr_boun-dev-r2.9.conllu assets/ug_udt-dev-r2.9.conllu
    assets/zh_gsd-dev-r2.9.conllu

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
  - dest: assets/en_ewt-test-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.9/en_ewt-ud-test.conllu
    checksum: 311aa12c9e3416b6ae99f6957e1589a5
  - dest: assets/cy_ccg-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Welsh-CCG/r2.9/cy_ccg-ud-dev.conllu
    checksum: 0cde4eb28a0b1817d25b40cd9c830b5d
  - dest: assets/hr_set-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Croatian-SET/r2.9/hr_set-ud-dev.conllu
    checksum: 9b08d582028e3eea36d4b715bd26a4df
  - dest: assets/hy_armtdp-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Armenian-ArmTDP/r2.9/hy_armtdp-ud-dev.conllu
    checksum: 7e25ecf77e982d9726cb668a99548e9c
  - dest: assets/lv_lvtb-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Latvian-LVTB/r2.9/lv_lvtb-ud-dev.conllu
    checksum: 4f5d1bbb3cd5a2253b4724cb8930299f
  - dest: assets/mr_ufal-train-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Marathi-UFAL/r2.9/mr_ufal-ud-train.conllu
    checksum: daa2577bba3fc410adf8616d8d7e6e96
  - dest: assets/nl_alpino-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Dutch-Alpino/r2.9/nl_alpino-ud-dev.conllu
    checksum: 3d724f76d80a85e06513fe96a06860e5
  - dest: assets/ro_rrt-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Romanian-RRT/r2.9/ro_rrt-ud-dev.conllu
    checksum: c0b06dbc4c0abea2fb098f0c5d740af3
  - dest: assets/te_mtg-train-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Telugu-MTG/r2.9/te_mtg-ud-train.conllu
    checksum: f517279d8dc6c71912d2a149784958e3
  - dest: assets/ug_udt-dev-r2.9.conllu
    url: https://raw.githubusercontent.com/UniversalDependencies/UD_Uyghur-UDT/r2.9/ug_udt-ud-dev.conllu
    checksum: 634e47435ec1240d22c057eea4726cb8
  - dest: assets/sap_garden_paths.csv
    url: https://raw.githubusercontent.com/caplabnyu/sapbenchmark/main/Surprisals/data/items_ClassicGP.csv
    checksum: 2e6d4b997a21fa48b708a35aa718fd1e
  - dest: assets/sap_gpt2.csv
    url: https://raw.githubusercontent.com/caplabnyu/sapbenchmark/main/Surprisals/data/items_ClassicGP.gpt2.csv
    checksum: 42a38e8fadd7b4b35fe65faec6ad3b2d
  - dest: assets/blimp/anaphor_gender_agreement.jsonl
    url: https://raw.githubusercontent.com/alexwarstadt/blimp/master/data/anaphor_gender_agreement.jsonl
    checksum: 4316b8a50c2d4fb1f015a0f39a04701c
  - dest: assets/blimp/distractor_agreement_relational_noun.jsonl
    url: https://raw.githubusercontent.com/alexwarstadt/blimp/master/data/distractor_agreement_relational_noun.jsonl
    checksum: 090a226ffc3231672d59e53888993e44
  - dest: assets/blimp/wh_island.jsonl
    url: https://raw.githubusercontent.com/alexwarstadt/blimp/master/data/wh_island.jsonl
    checksum: 7b1761c61417d8c25edaa9067c95eb1b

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
    help: Compare six models by saliency, self-trained probe and supervised probe.
    script:
      - >-
        python -m spacy_probe.cli.project sweep configs/models.cfg --output "${vars.output}/models"
        --gpu-id=${vars.gpu_id}

  - name: teachers
    help: Fit the teachers' weights to the gold trees of the training files.
    script:
      - python training/treebanks.py
      - python training/teacher.py masked
      - python training/teacher.py english
      - python training/teacher.py causal
      - python training/teacher.py no-model

  - name: self-train
    help: Rebuild the shipped self-trained weights from the words of the training files.
    script:
      - >-
        python -m spacy_probe.cli.project fit
        ${vars.training}
        --model FacebookAI/xlm-roberta-base --start none --max-words 400000
        --output configs/fitted/xlm-roberta-base --gpu-id=${vars.gpu_id}
      - >-
        python -m spacy_probe.cli.project fit
        ${vars.training}
        --model google-bert/bert-base-multilingual-cased --start none --max-words 72000
        --output configs/fitted/bert-base-multilingual-cased --gpu-id=${vars.gpu_id}
      - >-
        python -m spacy_probe.cli.project fit
        assets/en_ewt-dev-r2.9.conllu assets/en_ewt-test-r2.9.conllu
        --model google-bert/bert-base-cased --start none
        --output configs/fitted/bert-base-cased --gpu-id=${vars.gpu_id}
      - >-
        python -m spacy_probe.cli.project fit
        assets/en_ewt-dev-r2.9.conllu assets/en_ewt-test-r2.9.conllu
        --model openai-community/gpt2 --start none
        --output configs/fitted/gpt2 --gpu-id=${vars.gpu_id}
      - python training/expected.py

  - name: supervise
    help: Rebuild the shipped supervised weights from the gold trees of the training files.
    script:
      - >-
        python -m spacy_probe.cli.project fit
        ${vars.training}
        --model FacebookAI/xlm-roberta-base --gold --hidden-layer 768 --max-words 400000
        --output configs/fitted/xlm-roberta-base-supervised --gpu-id=${vars.gpu_id}
      - python training/expected.py

  - name: leave-out
    help: Score both kinds of probe on languages that are left out of the training files in turn.
    script:
      - python training/left_out.py
      - python training/supervised.py

  - name: pud
    help: Score the shipped probes on PUD, beside a teacher of five weights and a random model.
    script:
      - python training/five_weights.py results/five-weights
      - >-
        python -m spacy_probe.cli.project fit
        assets/en_ewt-dev-r2.9.conllu
        --model FacebookAI/xlm-roberta-base --set model.random_seed=0
        --output results/random-weights --gpu-id=${vars.gpu_id}
      - python benchmarks/fitted.py results/five-weights results/random-weights

  - name: pictures
    help: Draw the manual's tree and heat map, and write the report that the README shows.
    script:
      - >-
        python -m spacy_probe.cli.project evaluate assets/en_sample.conllu --protocol supervised
        --output results/sample
      - >-
        python -m spacy_probe.cli.project render --run results/sample --sentence sample-13
        --output docs/images/tree.svg
      - >-
        python -m spacy_probe.cli.project render --run results/sample --sentence sample-13 --heatmap
        --output docs/images/heatmap.svg
