# `recommended` against the bagging paper's model on BreakHis at 100x. Give your copy with:
#   --config 'datasets={breakhis: {path: BreaKHis_v1}}'
datasets:
  breakhis: {source: breakhis, magnifications: [100]}

studies:
  images:
    datasets: [breakhis]
    features: [densenet201, recommended]
    models: [svm, recommended]
    evaluation: {repeats: 20}
