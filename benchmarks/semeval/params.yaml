# Both papers' systems and the encoders on the real data, which `make benchmark` puts in data/.
# See docs/reference/configuration.md for each key.
seed: 0

tracking:
  trial_models: false

tasks:
  tweets-a:
    data:
      format: semeval-tweets
      train:
        - data/twitter-2016train-A.tsv
        - data/twitter-2016dev-A.tsv
        - data/twitter-2016devtest-A.tsv
      test: [data/twitter-2016test-A.tsv]
      groups_from:  # subtask A's files have no topics
        - data/twitter-2016train-CE.tsv
        - data/twitter-2016dev-CE.tsv
        - data/twitter-2016devtest-CE.tsv
        - data/twitter-2016test-CE.tsv
      duplicates: merge
      extra:
        movies:
          lines: {negative: data/rt-polarity.neg, positive: data/rt-polarity.pos}
          encoding: cp1252
    scale: [negative, neutral, positive]
    metric: f1_pn
    decode_for_metric: [tweets-a-pretrained, tweets-a-embedding, tweets-a-roberta, tweets-a-ensemble]
    folds: {count: 5, by: group}
    vectors:
      distilroberta: {source: encoder, name: distilbert/distilroberta-base}

  tweets-b:
    data:
      format: semeval-tweets
      train:
        - data/twitter-2016train-BD.tsv
        - data/twitter-2016dev-BD.tsv
        - data/twitter-2016devtest-BD.tsv
      test: [data/twitter-2016test-BD.tsv]
      duplicates: merge
      extra:
        movies:
          lines: {negative: data/rt-polarity.neg, positive: data/rt-polarity.pos}
          encoding: cp1252
    scale: [negative, positive]
    metric: macro_recall
    decode_for_metric: [tweets-b-pretrained, tweets-b-embedding, tweets-b-roberta, tweets-b-ensemble]
    folds: {count: 5, by: group}
    shares:
      as_task: tweets-d
      over: [tweets-b-svm, tweets-b-roberta]
      metric: kld
      quantifiers: [cc, acc, pcc, pacc, arc, parc, poly, em]

  tweets-c:
    data:
      format: semeval-tweets
      train:
        - data/twitter-2016train-CE.tsv
        - data/twitter-2016dev-CE.tsv
        - data/twitter-2016devtest-CE.tsv
      test: [data/twitter-2016test-CE.tsv]
      duplicates: merge
    scale: [-2, -1, 0, 1, 2]
    metric: mae_macro
    decode_for_metric:
      - tweets-c-pretrained
      - tweets-c-embedding
      - tweets-c-roberta
      - tweets-c-distilroberta
      - tweets-c-encoders
      - tweets-c-ensemble
    folds: {count: 10, by: group}
    shares:
      as_task: tweets-e
      over: [tweets-c-bbtor, tweets-c-ddag, tweets-c-svorim, tweets-c-roberta]
      metric: emd
      quantifiers: [rc, arc, pcc, parc, poly, oacc, opacc, em]

  headlines:
    data:
      format: semeval-headlines
      train: [data/Headline_Trainingdata.json]
      test: [data/Headlines_Testdata_withscores.csv]
      extra:
        sentfin: {table: data/sentfin-rows.csv, columns: {aspect: aspect}}
    scale: -1..1
    metric: cosine
    folds: {count: 5, by: text}
    vectors:
      word2vec: {source: train, epochs: 50}
      minilm: {source: encoder, name: sentence-transformers/all-MiniLM-L6-v2}
      distilroberta: {source: encoder, name: distilbert/distilroberta-base}

  # SemEval-2014 Task 4, subtasks 3 and 4. A category is a theme.
  restaurants-categories:
    data:
      train: [data/restaurants-categories-train.csv]
      test: [data/restaurants-categories-test.csv]
      columns: {aspect: aspect}
      non_answers: []  # every sentence is scored
    scale: [not mentioned, mentioned]
    metric: f1
    decode_for_metric: true

  restaurants-polarity:
    data:
      train: [data/restaurants-polarity-train.csv]
      test: [data/restaurants-polarity-test.csv]
      columns: {aspect: aspect}
      non_answers: []
    scale: [negative, conflict, neutral, positive]
    metric: accuracy
    decode_for_metric: true

experiments:
  tweets-a-svm:
    task: tweets-a
    model: svm
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 20000}
    trials: 30
    search:
      C: {low: 0.01, high: 3, log: true}
      n_features: {low: 5000, high: 400000, log: true}
      class_weight: [balanced, sides, null]

  tweets-a-svm-movies:
    task: tweets-a
    model: svm
    name: svm+movies
    extra: movies
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 20000}
    trials: 30
    search:
      C: {low: 0.01, high: 3, log: true}
      n_features: {low: 5000, high: 400000, log: true}
      class_weight: [balanced, sides, null]

  tweets-a-elstm:
    task: tweets-a
    model: elstm
    vectors: distilroberta
    settings: {class_weight: balanced, units: 48, batch_size: 64, epochs: 30, patience: 3}

  tweets-b-svm:
    task: tweets-b
    model: svm
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 20000}
    trials: 30
    search:
      C: {low: 0.01, high: 3, log: true}
      n_features: {low: 5000, high: 400000, log: true}
      class_weight: [balanced, null]
    also_validate: [leave-one-group-out]

  tweets-b-svm-movies:
    task: tweets-b
    model: svm
    name: svm+movies
    extra: movies
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 20000}
    trials: 30
    search:
      C: {low: 0.01, high: 3, log: true}
      n_features: {low: 5000, high: 400000, log: true}
      class_weight: [balanced, null]

  tweets-c-bbtor:
    task: tweets-c
    model: bbtor
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 20000}
    trials: 30
    search:
      C: {low: 0.01, high: 3, log: true}
      n_features: {low: 5000, high: 400000, log: true}
      class_weight: [balanced, sides, null]
    also_validate: [leave-one-group-out, mixed]

  tweets-c-ddag:
    task: tweets-c
    model: ddag
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 20000}
    trials: 30
    search:
      C: {low: 0.01, high: 3, log: true}
      n_features: {low: 5000, high: 400000, log: true}
      class_weight: [balanced, sides, null]
    also_validate: [mixed]

  tweets-c-svorim:
    task: tweets-c
    model: svorim
    settings: {remove_stop_words: true, remove_negations: true, class_weight: balanced, n_features: 20000}
    trials: 30
    search:
      C: {low: 0.01, high: 3, log: true}
      n_features: {low: 5000, high: 400000, log: true}
      class_weight: [balanced, sides, null]
    also_validate: [mixed]

  # `svr-paper` has the authors' settings. Each entry after it turns one of its switches off.
  headlines-svr-paper: &svr-paper
    task: headlines
    model: svr
    vectors: distilroberta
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
    vectors: distilroberta
    settings: {replace_aspect: true, replace_positive: true, replace_negative: true, aspect_feature: true}
    trials: 30
    search:
      C: {low: 0.003, high: 3, log: true}
      epsilon: {low: 0.001, high: 0.3, log: true}
      replace_aspect: [true, false]

  headlines-slstm-paper:
    task: headlines
    model: slstm
    vectors: distilroberta
    seeds: 5

  headlines-slstm:
    task: headlines
    model: slstm
    vectors: distilroberta
    seeds: 5
    trials: 14
    search:
      units: {low: 16, high: 64, log: true}
      recurrent_dropout: {low: 0.1, high: 0.5}
      learning_rate: {low: 0.0005, high: 0.005, log: true}
      batch_size: [32, 64]
      activation: [softsign, tanh]
      mark_aspect: [false, true]

  headlines-elstm-paper:
    task: headlines
    model: elstm
    vectors: distilroberta
    seeds: 5

  headlines-elstm:
    task: headlines
    model: elstm
    vectors: distilroberta
    seeds: 5
    trials: 14
    search:
      units: {low: 16, high: 64, log: true}
      dropout: {low: 0.1, high: 0.6}
      learning_rate: {low: 0.0005, high: 0.005, log: true}
      batch_size: [32, 64]
      activation: [softsign, tanh]
      mark_aspect: [false, true]

  # The sources of vectors, compared on the authors' SLSTM with one seed.
  headlines-slstm-word2vec:
    task: headlines
    model: slstm
    vectors: word2vec

  headlines-slstm-minilm:
    task: headlines
    model: slstm
    vectors: minilm

  headlines-slstm-distilroberta:
    task: headlines
    model: slstm
    vectors: distilroberta

  # Past the papers. First the frozen encoders: an off-the-shelf classifier, and sentence vectors.
  tweets-a-pretrained: {task: tweets-a, model: pretrained}
  tweets-b-pretrained: {task: tweets-b, model: pretrained}
  tweets-c-pretrained: {task: tweets-c, model: pretrained}
  headlines-pretrained: {task: headlines, model: pretrained}

  tweets-a-embedding: &embedding
    task: tweets-a
    model: embedding
    settings: {class_weight: balanced}
    trials: 8
    search:
      C: {low: 0.1, high: 30, log: true}
  tweets-b-embedding: {<<: *embedding, task: tweets-b}
  tweets-c-embedding: {<<: *embedding, task: tweets-c}
  headlines-embedding: {<<: *embedding, task: headlines, settings: {}}

  tweets-a-roberta: &roberta
    task: tweets-a
    model: encoder
    settings: {encoder: FacebookAI/roberta-base, batch_size: 32, epochs: 2}
  tweets-c-roberta: {<<: *roberta, task: tweets-c}
  tweets-c-distilroberta:
    task: tweets-c
    model: encoder
    settings: {batch_size: 32, epochs: 2}
  tweets-b-roberta: {task: tweets-b, model: ensemble, members: [five-point]}

  headlines-roberta:
    task: headlines
    model: encoder
    extra: sentfin
    folds: all  # so that the final model has all of the few rows
    settings: {encoder: FacebookAI/roberta-base, batch_size: 32, epochs: 4}

  headlines-minilm:
    task: headlines
    model: encoder
    folds: all
    settings: {encoder: sentence-transformers/all-MiniLM-L6-v2, batch_size: 32, learning_rate: 0.0001}
    trials: 3
    search:
      learning_rate: {low: 0.00003, high: 0.0005, log: true}

  tweets-a-ensemble:
    task: tweets-a
    model: ensemble
    members: [tweets-a-roberta, tweets-a-embedding, tweets-a-svm]
  tweets-b-ensemble:
    task: tweets-b
    model: ensemble
    members: [five-point, tweets-b-embedding, tweets-b-svm]
  tweets-c-encoders:
    task: tweets-c
    model: ensemble
    members: [tweets-c-roberta, tweets-c-distilroberta]
    settings: {C: 0.003}  # validated best of 1, 0.1, 0.01, 0.003 and 0.001
  tweets-c-ensemble:
    task: tweets-c
    model: ensemble
    members: [tweets-c-roberta, tweets-c-embedding, tweets-c-bbtor]
  headlines-ensemble:
    task: headlines
    model: ensemble
    members: [headlines-roberta, headlines-slstm, headlines-svr]

  # Each task's `svm` is the one that `init` trains for themes by default.
  restaurants-categories-svm:
    task: restaurants-categories
    model: svm
    settings: {per_aspect: true, class_weight: balanced, bigrams: false, trigrams: false}
    trials: 6
    search:
      C: {low: 0.1, high: 10, log: true}
      remove_stop_words: [false, true]

  restaurants-categories-embedding:
    task: restaurants-categories
    model: embedding
    settings: {per_aspect: true, class_weight: balanced}
    trials: 8
    search:
      C: {low: 0.3, high: 100, log: true}

  restaurants-categories-minilm:
    task: restaurants-categories
    model: encoder
    settings: {encoder: sentence-transformers/all-MiniLM-L6-v2, batch_size: 32, learning_rate: 0.0001}

  restaurants-categories-ensemble:
    task: restaurants-categories
    model: ensemble
    members: [restaurants-categories-minilm, restaurants-categories-embedding, restaurants-categories-svm]

  restaurants-polarity-svm:
    task: restaurants-polarity
    model: svm
    settings: {focus_on_aspect: true, class_weight: balanced, trigrams: false}
    trials: 6
    search:
      C: {low: 0.03, high: 3, log: true}
      class_weight: [null, balanced]

  restaurants-polarity-roberta:
    task: restaurants-polarity
    model: encoder
    settings: {encoder: FacebookAI/roberta-base, batch_size: 32, epochs: 4}

borrowed:
  five-point: {task: tweets-b, from: tweets-c, experiment: tweets-c-roberta}
