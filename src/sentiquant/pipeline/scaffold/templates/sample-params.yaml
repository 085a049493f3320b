# Both papers' systems on the synthetic sample in data/. See docs/reference/configuration.md for each key.
seed: 0

tracking:
  trial_models: true

tasks:
  tweets-a:
    data:
      format: semeval-tweets
      synthetic: true
      train: [data/train-A.tsv]
      test: [data/test-A.tsv]
      groups_from: [data/train-CE.tsv, data/test-CE.tsv]  # subtask A's files have no topics
      duplicates: merge
      extra:
        movies:
          lines: {negative: data/movies-negative.txt, positive: data/movies-positive.txt}
    scale: [negative, neutral, positive]
    metric: f1_pn
    folds: {count: 5, by: group}
    vectors:
      word2vec: {source: train, size: 50, epochs: 20}

  tweets-b:
    data:
      format: semeval-tweets
      synthetic: true
      train: [data/train-BD.tsv]
      test: [data/test-BD.tsv]
      duplicates: merge
      extra:
        movies:
          lines: {negative: data/movies-negative.txt, positive: data/movies-positive.txt}
    scale: [negative, positive]
    metric: macro_recall
    folds: {count: 5, by: group}
    shares:
      as_task: tweets-d
      over: tweets-b-svm
      metric: kld
      quantifiers: [cc, acc, pcc, pacc, em]

  tweets-c:
    data:
      format: semeval-tweets
      synthetic: true
      train: [data/train-CE.tsv]
      test: [data/test-CE.tsv]
      duplicates: merge
    scale: [-2, -1, 0, 1, 2]
    metric: mae_macro
    folds: {count: 5, by: group}
    shares:
      as_task: tweets-e
      over: tweets-c-bbtor
      metric: emd
      quantifiers: [rc, arc, poly, opacc]

  headlines:
    data:
      format: semeval-headlines
      synthetic: true
      train: [data/headlines-train.json]
      test: [data/headlines-test.json]
    scale: -1..1
    metric: cosine
    folds: {count: 3, by: text}
    vectors:
      word2vec: {source: train, size: 50, corpus: [data/news.txt]}

experiments:
  tweets-a-svm:
    task: tweets-a
    model: svm
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 2000}
    trials: 6
    search:
      C: {low: 0.01, high: 10, log: true}
      n_features: {low: 200, high: 10000, log: true}
      class_weight: [balanced, sides, null]

  tweets-a-svm-movies:
    task: tweets-a
    model: svm
    name: svm+movies
    extra: movies
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 2000}
    trials: 6
    search:
      C: {low: 0.01, high: 10, log: true}
      n_features: {low: 200, high: 10000, log: true}
      class_weight: [balanced, sides, null]

  tweets-a-elstm:
    task: tweets-a
    model: elstm
    vectors: word2vec
    settings: {class_weight: balanced, units: 16, dropout: 0.2, learning_rate: 0.005, epochs: 8}

  tweets-b-svm:
    task: tweets-b
    model: svm
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 2000}
    trials: 6
    search:
      C: {low: 0.01, high: 10, log: true}
      n_features: {low: 200, high: 10000, log: true}
      class_weight: [balanced, null]
    also_validate: [leave-one-group-out]

  tweets-b-svm-movies:
    task: tweets-b
    model: svm
    name: svm+movies
    extra: movies
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 2000}
    trials: 6
    search:
      C: {low: 0.01, high: 10, log: true}
      n_features: {low: 200, high: 10000, log: true}
      class_weight: [balanced, null]

  tweets-c-bbtor:
    task: tweets-c
    model: bbtor
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 2000}
    trials: 6
    search:
      C: {low: 0.01, high: 10, log: true}
      n_features: {low: 200, high: 10000, log: true}
      class_weight: [balanced, sides, null]
    also_validate: [leave-one-group-out, mixed]

  tweets-c-ddag:
    task: tweets-c
    model: ddag
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 2000}
    trials: 6
    search:
      C: {low: 0.01, high: 10, log: true}
      n_features: {low: 200, high: 10000, log: true}
      class_weight: [balanced, sides, null]

  tweets-c-svorim:
    task: tweets-c
    model: svorim
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 2000}
    trials: 6
    search:
      C: {low: 0.01, high: 10, log: true}
      n_features: {low: 200, high: 10000, log: true}
      class_weight: [balanced, sides, null]

  # `svr-paper` has the authors' settings. Each entry after it turns one of its switches off.
  headlines-svr-paper: &svr-paper
    task: headlines
    model: svr
    vectors: word2vec
    settings: &switches
      unigrams: true
      bigrams: true
      replace_aspect: true
      replace_positive: true
      replace_negative: true
      aspect_feature: true
  headlines-svr-no-unigrams:
    <<: *svr-paper
    settings: {<<: *switches, unigrams: false}
  headlines-svr-no-bigrams:
    <<: *svr-paper
    settings: {<<: *switches, bigrams: false}
  headlines-svr-no-company-token:
    <<: *svr-paper
    settings: {<<: *switches, replace_aspect: false}
  headlines-svr-no-positive-token:
    <<: *svr-paper
    settings: {<<: *switches, replace_positive: false}
  headlines-svr-no-negative-token:
    <<: *svr-paper
    settings: {<<: *switches, replace_negative: false}
  headlines-svr-no-company-feature:
    <<: *svr-paper
    settings: {<<: *switches, aspect_feature: false}

  headlines-svr:
    task: headlines
    model: svr
    vectors: word2vec
    settings: {replace_aspect: true, replace_positive: true, replace_negative: true, aspect_feature: true}
    trials: 6
    search:
      C: {low: 0.003, high: 3, log: true}
      epsilon: {low: 0.001, high: 0.3, log: true}
      replace_aspect: [true, false]

  headlines-slstm-paper:
    task: headlines
    model: slstm
    vectors: word2vec

  headlines-slstm:
    task: headlines
    model: slstm
    vectors: word2vec
    seeds: 2
    trials: 3
    search:
      units: {low: 8, high: 24, log: true}
      recurrent_dropout: {low: 0.1, high: 0.5}
      learning_rate: {low: 0.001, high: 0.01, log: true}
      batch_size: [32, 64]
      activation: [softsign, tanh]
      mark_aspect: [false, true]

  headlines-elstm-paper:
    task: headlines
    model: elstm
    vectors: word2vec

  headlines-elstm:
    task: headlines
    model: elstm
    vectors: word2vec
    seeds: 2
    trials: 3
    search:
      units: {low: 8, high: 24, log: true}
      dropout: {low: 0.1, high: 0.6}
      learning_rate: {low: 0.001, high: 0.01, log: true}
      batch_size: [32, 64]
      activation: [softsign, tanh]
      mark_aspect: [false, true]
