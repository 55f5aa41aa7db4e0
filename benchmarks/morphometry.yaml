# Morphometry on BreakHis at 100x, benign against malignant. Give your copy with:
#   --config 'datasets={breakhis: {path: BreaKHis_v1}}'
datasets:
  breakhis: {source: breakhis, magnifications: [100]}

studies:
  morphometry:
    datasets: [breakhis]
    features: [fuzzy_c_means, level_set, grey_level]
    models: [logistic, rusboost, eusboost]
    evaluation: {scheme: 5x2}
    ranking: {metric: gmean, voters: [sensitivity, gmean, auc], reference: eusboost}
