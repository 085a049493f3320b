# The pipeline of every workspace. What it runs is set in params.yaml.
# A recipe holds a stage's settings and its revision, which rises when its results change.
vars:
  - borrowed: {}  # which makes that key optional

stages:
  check:
    desc: Validate params.yaml and write the recipes
    cmd: sentiquant stage check
    always_changed: true
    params:
      - params.yaml:
    outs:
      - outputs/_recipes

  teach:
    foreach: ${tasks}
    do:
      desc: Have the task's teacher, if it has one, label a sample
      cmd: sentiquant stage teach ${key}
      deps:  # not `data`, so that new labels don't ask the teacher again
        - outputs/_recipes/teach/${key}.json
      outs:
        - outputs/${key}/teacher

  prepare:
    foreach: ${tasks}
    do:
      desc: Read the files into rows with ids and folds
      cmd: sentiquant stage prepare ${key}
      params:
        - tasks.${key}.data
        - tasks.${key}.scale
      deps:
        - outputs/_recipes/prepare/${key}.json
        - outputs/${key}/teacher
        - data
      outs:
        - outputs/${key}/data
        - outputs/${key}/test
        - outputs/${key}/preparation.json

  vectors:
    foreach: ${tasks}
    do:
      desc: Train, load or derive word vectors
      cmd: sentiquant stage vectors ${key}
      params:
        - seed
      deps:
        - outputs/_recipes/vectors/${key}.json
        - outputs/${key}/data
        - data
      outs:
        - outputs/${key}/vectors

  train:
    foreach: ${experiments}
    do:
      desc: Tune, score out of fold, and fit
      cmd: sentiquant stage train ${key}
      params:
        - seed
        - tasks.${item.task}.metric
      deps:
        - outputs/_recipes/train/${key}.json
        - outputs/${item.task}/data
        - outputs/${item.task}/vectors
      outs:
        - outputs/${item.task}/models/${key}
        - outputs/${item.task}/logs/${key}

  borrow:
    foreach: ${borrowed}
    do:
      desc: Give a task the model that another task fitted
      cmd: sentiquant stage borrow ${key}
      deps:
        - outputs/_recipes/borrow/${key}.json
        - outputs/${item.task}/data
        - outputs/${item.from}/data
        - outputs/${item.from}/models/${item.experiment}
      outs:
        - outputs/${item.task}/models/${key}

  select:
    foreach: ${tasks}
    do:
      desc: Calibrate, compare quantifiers, and choose on validation
      cmd: sentiquant stage select ${key}
      params:
        - seed
        - tasks.${key}.metric
      deps:
        - outputs/_recipes/select/${key}.json
        - outputs/${key}/data
        - outputs/${key}/models
      outs:
        - outputs/${key}/selection

  evaluate:
    foreach: ${tasks}
    do:
      desc: Score every system on the test rows
      cmd: sentiquant stage evaluate ${key}
      params:
        - seed
      deps:
        - outputs/_recipes/evaluate/${key}.json
        - outputs/${key}/data
        - outputs/${key}/test
        - outputs/${key}/selection
      outs:
        - outputs/${key}/evaluation
      metrics:
        - outputs/${key}/metrics

  report:
    foreach: ${tasks}
    do:
      desc: Draw the figures and write the report
      cmd: sentiquant stage report ${key}
      params:
        - seed
      deps:
        - outputs/_recipes/report/${key}.json
        - outputs/${key}/data
        - outputs/${key}/logs
        - outputs/${key}/evaluation
      outs:
        - outputs/${key}/report.html
      plots:
        - outputs/${key}/figures

  publish:
    desc: Put whatever MLflow lacks into it, and set the aliases
    cmd: sentiquant stage publish
    always_changed: true
    deps:
      - outputs
