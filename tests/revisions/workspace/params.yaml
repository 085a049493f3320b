# Every stage, on tiny synthetic data. An edit here moves the recorded results.
seed: 0
tracking: {trial_models: false}

tasks:
  shop:
    data:
      train: [data/train.csv]
      test: [data/test.csv]
      columns: {text: Review, label: Stars, aspect: Brand, group: Product}
      duplicates: merge
      extra:
        related: {table: data/related.csv, columns: {text: Review, label: Stars}}
    scale: [1, 2, 3]
    metric: mae
    decode_for_metric: [both]
    folds: {count: 3, by: group}
    shares: {over: tuned}
    vectors:
      trained: {source: train, size: 4, epochs: 3}
      read: {source: file, path: data/glove.txt, format: glove}
      derived: {source: encoder, name: data/encoder, size: 4}
  tweets:
    data: {format: semeval-tweets, train: [data/tweets.tsv]}
    scale: [-2, -1, 0, 1, 2]
    metric: mae_macro
    folds: {count: 3}
  headlines:
    data: {format: semeval-headlines, train: [data/headlines.json]}
    scale: -1..1
    metric: cosine
    folds: {count: 3}
  student:
    teacher: {texts: data/taught.csv, predicted: llm}
    data: {train: [data/related.csv], columns: {text: Review, label: Stars}}
    scale: [1, 2, 3]
    metric: mae
    folds: {count: 3}

experiments:
  tuned:
    task: shop
    model: svm
    extra: related
    trials: 8
    search:
      C: {low: 0.03, high: 3, log: true}
      class_weight: [null, balanced]
    also_validate: [mixed]
  seeded: {task: shop, model: svm, seeds: 2, also_validate: [leave-one-group-out]}
  both: {task: shop, model: ensemble, members: [tuned, seeded]}
  one-fold: {task: tweets, model: svm, folds: one}
  lent: {task: tweets, model: ensemble, members: [loan]}
  svr: {task: headlines, model: svr}
  ridge: {task: student, model: ridge}

borrowed:
  loan: {task: tweets, from: shop, experiment: tuned}
