# The figures that `spacy probe replicate` sets its own beside, and the data that they come from.
checksums:
  en_pud-r2.9.conllu: 343c034c69766dd6f1f811b03845b87f
  zh_pud-r2.9.conllu: c2409805b509c9cda0ce6818b1740794
  en_pud-r2.4.conllu: 96e127f56cdb4c3cbc9324d445b2e25f

# The gradient-saliency master's thesis (Uppsala University, 2022): Tables 4.1 and 4.2, and text.
thesis:
  en:
    treebank: en_pud-r2.9.conllu
    baselines:
      fixed -1: {uas: 0.3204, uuas: 0.3858}
      fixed +1: {uas: 0.0665, uuas: 0.3869}
      fixed -2: {uas: 0.1607, uuas: 0.2403}
      fixed +2: {uas: 0.0861, uuas: 0.2468}
      floating (oracle): {uas: 0.2971, uuas: 0.3251}
    models:
      BERT:
        name: google-bert/bert-base-cased
        uas: 0.3936
        uuas: 0.4707
        relations: {
          amod: 0.7035, compound: 0.6768, flat: 0.6652, nummod: 0.6535, det: 0.6300,
          fixed: 0.6116, aux: 0.5418, advmod: 0.5352, cop: 0.4240, nmod: 0.3878, nsubj: 0.2689,
          acl: 0.2568, mark: 0.2306, appos: 0.1958, xcomp: 0.1771, punct: 0.1631, obl: 0.142,
          ccomp: 0.0888, advcl: 0.0853, parataxis: 0.0206
        }
      mBERT:
        name: google-bert/bert-base-multilingual-cased
        uas: 0.3752
        uuas: 0.4461
        relations: {
          compound: 0.7932, flat: 0.7130, fixed: 0.6796, amod: 0.6571, aux: 0.5327,
          nummod: 0.5275, det: 0.4932, advmod: 0.4624, obj: 0.3801, cc: 0.3770, xcomp: 0.2583,
          conj: 0.2539, mark: 0.2504, acl: 0.2457, appos: 0.1888, punct: 0.1656, obl: 0.1272,
          ccomp: 0.0888, advcl: 0.0853, parataxis: 0.0412
        }
      RoBERTa:
        name: FacebookAI/roberta-base
        uas: 0.3098
        uuas: 0.3993
        relations: {
          compound: 0.6247, amod: 0.6407, det: 0.5755, flat: 0.5652, nummod: 0.5157, aux: 0.4389,
          cc: 0.4166, advmod: 0.4072, fixed: 0.3980, nmod: 0.3520, nsubj: 0.1698, appos: 0.1608,
          mark: 0.15851, expl: 0.1451, obl: 0.1300, xcomp: 0.1291, advcl: 0.0682, punct: 0.0616,
          ccomp: 0.0370, parataxis: 0.0103
        }
    statistics:
      left-branching words: 12889
      right-branching words, roots included: 8287
      summed ID - HEAD, roots excluded: 9595
      mean frequency rank, top ten: 13
      mean frequency rank, bottom ten: 16
  zh:
    treebank: zh_pud-r2.9.conllu
    baselines:
      fixed -1: {uas: 0.2608, uuas: 0.4352}
      fixed +1: {uas: 0.1758, uuas: 0.4366}
      fixed -2: {uas: 0.116, uuas: 0.1821}
      fixed +2: {uas: 0.07, uuas: 0.1861}
      floating (oracle): {uas: 0.1562, uuas: 0.1778}
    models:
      BERT:
        name: google-bert/bert-base-chinese
        uas: 0.2062
        uuas: 0.3096
        relations: {
          aux: 0.5142, clf: 0.4285, det: 0.4260, nummod: 0.3807, amod: 0.3595, flat: 0.3275,
          case: 0.2958, mark: 0.2835, compound: 0.2599, obj: 0.2391, xcomp: 0.1218, nsubj: 0.1201,
          obl: 0.1200, punct: 0.1154, ccomp: 0.0818, advcl: 0.0755, appos: 0.0685, dep: 0.0478,
          acl: 0.0457, csubj: 0.0416
        }
      mBERT:
        name: google-bert/bert-base-multilingual-cased
        uas: 0.1986
        uuas: 0.2938
        relations: {
          aux: 0.4654, det: 0.3698, nummod: 0.3436, case: 0.3272, clf: 0.3221, appos: 0.2938,
          mark: 0.2811, amod: 0.2761, flat: 0.2704, compound: 0.2560, punct: 0.1416, obj: 0.1297,
          obl: 0.1190, nsubj: 0.0969, nmod: 0.0797, advcl: 0.0755, dep: 0.0680, ccomp: 0.0669,
          acl: 0.0542, csubj: 0.0416
        }
      RoBERTa:
        name: hfl/chinese-roberta-wwm-ext
        uas: 0.1451
        uuas: 0.2325
        relations: {
          aux: 0.3230, det: 0.2218, nummod: 0.2200, case: 0.2032, clf: 0.1988, mark: 0.1644,
          amod: 0.1452, advmod: 0.1448, compound: 0.1395, obj: 0.1323, cc: 0.0989, xcomp: 0.0924,
          nsubj: 0.0922, nmod: 0.0826, appos: 0.0725, advcl: 0.0639, ccomp: 0.0570, csubj: 0.0555,
          dep: 0.0352, acl: 0.0200
        }
    statistics:
      left-branching words: 12262
      right-branching words, roots included: 9163
      summed ID - HEAD, roots excluded: -14636
      mean frequency rank, top ten: 11
      mean frequency rank, bottom ten: 13

# Tommi Buder-Gröndahl (2024), "What does Parameter-free Probing Really Uncover?"
wu:
  treebank: en_pud-r2.4.conllu
  model: google-bert/bert-base-uncased
  scores: {uas: 0.417, uuas: 0.521, ned: 0.696}
  right_chain: 0.35
  summary:
    sentences: 993
    words: 21047
    shifted: 0.58
    shifts_to_root: 0.35
    relations_mostly_shifted: 0.74
    gold_length_with_root: 3.52
    induced_length_with_root: 3.66
  shift_counts:
    Tables 1-4: {
      nsubj-root: 198, "nsubj-acl:relcl": 140, nsubj-ccomp: 101, nsubj-advcl: 80, nsubj-conj: 68,
      nsubj-parataxis: 46, "nsubj:pass-root": 38, "nsubj:pass-acl:relcl": 32,
      "nsubj:pass-advcl": 21, obj-advcl: 86, obj-xcomp: 82, "obj-acl:relcl": 58, obj-conj: 58,
      obj-acl: 52, obj-root: 47, obj-ccomp: 29, det-obl: 261, det-obj: 253, det-nsubj: 208,
      det-nmod: 191, det-conj: 44, "det-nsubj:pass": 43, "det-nmod:poss": 23, det-appos: 21,
      "nmod:poss-obj": 56, "nmod:poss-nmod": 55, "nmod:poss-obl": 54, "nmod:poss-nsubj": 53,
      nummod-obl: 55, nummod-nmod: 25, amod-obj: 151, amod-obl: 151, amod-nmod: 132,
      amod-nsubj: 118, amod-conj: 56, "amod-nsubj:pass": 29, amod-compound: 21, advmod-root: 57,
      advmod-conj: 53, advmod-advcl: 51, "advmod-acl:relcl": 40, advmod-amod: 36,
      advmod-advmod: 32, advmod-nummod: 27, advmod-ccomp: 27, advmod-obl: 21, advmod-xcomp: 21,
      nmod-obl: 243, nmod-obj: 202, nmod-nsubj: 163, nmod-nmod: 127, nmod-conj: 59,
      "nmod-nsubj:pass": 34, nmod-appos: 23, nmod-root: 20, case-obl: 877, case-nmod: 783,
      "case-nmod:poss": 85, obl-root: 283, "obl-acl:relcl": 117, obl-advcl: 92, obl-conj: 90,
      obl-xcomp: 89, obl-acl: 88, obl-ccomp: 50, obl-parataxis: 25
    }
    Table 6: {
      case: 1799, punct: 1252, det: 1105, nmod: 912, obl: 869, amod: 719, nsubj: 650,
      compound: 538, conj: 511, mark: 442, obj: 438, cc: 431, advmod: 426, "nmod:poss": 244,
      advcl: 209, aux: 183, "acl:relcl": 179, xcomp: 157, nummod: 153, "nsubj:pass": 135,
      acl: 131, appos: 118, flat: 114, cop: 103, ccomp: 98, "aux:pass": 79, parataxis: 58,
      fixed: 54, root: 36, "compound:prt": 33, "nmod:tmod": 26, csubj: 16, expl: 15,
      "obl:npmod": 14, "obl:tmod": 11, "nmod:npmod": 10, "det:predet": 8, "cc:preconj": 6,
      "csubj:pass": 3, dislocated: 2, reparandum: 1, discourse: 1, iobj: 1
    }
    Table 7: {
      obl: 2048, root: 1694, nmod: 1655, conj: 1292, obj: 946, nsubj: 872, advcl: 663,
      "acl:relcl": 579, xcomp: 495, ccomp: 458, acl: 281, appos: 238, parataxis: 223,
      "nsubj:pass": 176, amod: 140, "nmod:poss": 121, compound: 100, advmod: 82, csubj: 57,
      nummod: 45, flat: 24, cc: 14, "obl:npmod": 14, "obl:tmod": 14, "csubj:pass": 13, mark: 9,
      "nmod:tmod": 8, case: 7, dislocated: 6, "nmod:npmod": 6, iobj: 5, dep: 2, det: 2,
      "cc:preconj": 1
    }
    Table 8: {
      root: 4244, case: 1135, amod: 764, compound: 602, nsubj: 542, obl: 503, nmod: 474, det: 453,
      punct: 404, obj: 399, advmod: 377, cc: 310, conj: 276, mark: 159, nummod: 156, advcl: 155,
      cop: 122, "nsubj:pass": 122, "nmod:poss": 121, aux: 119, xcomp: 119, acl: 104, flat: 102,
      "aux:pass": 92, "acl:relcl": 75, parataxis: 67, ccomp: 59, appos: 57, fixed: 55,
      "compound:prt": 33, "nmod:tmod": 24, expl: 14, "obl:npmod": 12, "det:predet": 9,
      "nmod:npmod": 9, csubj: 9, "cc:preconj": 4, "obl:tmod": 3, reparandum: 2, dislocated: 1,
      discourse: 1, vocative: 1, "csubj:pass": 1
    }
    Table 9: {
      case-obl-root: 521, case-nmod-root: 231, cc-conj-root: 191, det-obj-root: 141,
      det-nsubj-root: 134, case-nmod-obl: 122, punct-root-obl: 117, nmod-obl-root: 107,
      det-obl-case: 101, det-nmod-case: 100, case-nmod-obj: 99, obl-root-case: 97,
      mark-xcomp-root: 87, nmod-nsubj-root: 85, mark-advcl-root: 84, nmod-obj-root: 83,
      punct-root-nsubj: 79, case-nmod-nsubj: 79, case-nmod-nmod: 73, det-obl-amod: 66,
      nsubj-ccomp-root: 66, amod-obj-root: 64, det-obl-root: 62, amod-obl-root: 61,
      "case-nmod:poss-root": 56, nmod-nmod-root: 54, punct-root-advmod: 53, case-obl-acl: 52,
      "nsubj-acl:relcl-root": 52, amod-nsubj-root: 49, punct-root-punct: 45,
      compound-nsubj-root: 45, mark-ccomp-root: 44, compound-obl-root: 44, compound-nmod-root: 43,
      obl-xcomp-root: 43, obl-acl-root: 43, "obl-acl:relcl-root": 43, punct-conj-cc: 41,
      obl-conj-root: 41, amod-obj-det: 40, obl-root-amod: 40, punct-root-nmod: 38,
      amod-nmod-root: 38, obl-advcl-root: 38, obl-root-compound: 38, nsubj-advcl-root: 37,
      obj-advcl-root: 36, nummod-obl-root: 36, punct-root-parataxis: 35, nsubj-root-amod: 35,
      obj-xcomp-root: 35, punct-conj-conj: 35, nmod-obl-case: 34, case-obl-advcl: 33,
      case-obl-conj: 33, punct-conj-root: 32, nmod-obj-case: 32, det-nmod-amod: 31,
      amod-nmod-case: 31, nmod-nmod-case: 31, nsubj-root-compound: 31, "nmod:poss-obl-case": 31,
      punct-appos-root: 30, "case-obl-acl:relcl": 30, conj-nmod-root: 30, case-nmod-det: 29,
      det-nsubj-amod: 28, nmod-obj-amod: 28, cc-conj-obl: 27, punct-conj-nmod: 26,
      case-nmod-conj: 26, det-nmod-root: 26, det-obj-advcl: 26, nmod-obl-compound: 26,
      det-nmod-compound: 25, nmod-conj-root: 25, compound-obj-root: 25, nsubj-conj-root: 25,
      obj-acl-root: 25, "det-nsubj:pass-root": 24, obl-root-nmod: 24, conj-nsubj-root: 24,
      amod-obl-det: 23, "nmod:poss-nmod-case": 23, "nmod:poss-nsubj-root": 23, punct-conj-obl: 22,
      det-obj-amod: 22, "obl-acl:relcl-case": 22, nsubj-root-case: 22, cc-conj-nmod: 22,
      advmod-advcl-root: 22, conj-nmod-cc: 22, nmod-nsubj-case: 21, obl-root-nummod: 21,
      flat-nsubj-root: 21, "obj-acl:relcl-root": 21, acl-obj-root: 21, punct-root-det: 20,
      case-obl-xcomp: 20, nmod-obl-amod: 20, compound-obl-det: 20, compound-nmod-case: 20,
      obl-ccomp-root: 20
    }
