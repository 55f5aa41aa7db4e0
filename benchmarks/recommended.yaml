# `recommended` against the bagging paper's model on BreakHis at 100x, and against the fusion and
# stacking papers' models on the UCI tables. Give your copy of BreakHis with:
#   --config 'datasets={breakhis: {path: BreaKHis_v1}}'
datasets:
  breakhis: {source: breakhis, magnifications: [100]}

models:
  greedy: {method: fusion, search: greedy}
  stack: {method: stacking, meta: [gbm, drf, glm, dnn]}

studies:
  images:
    datasets: [breakhis]
    features: [densenet201, recommended]
    models: [svm, recommended]
    evaluation: {repeats: 20}
  tables:
    datasets: [wbc, wdbc, wpbc, ljubljana]
    models:
      [recommended, bayes_net, smo, random_forest, c45, perceptron, ibk, zero_r, fusion, greedy,
       gbm, drf, glm, dnn, stack]
    evaluation: {repeats: 3}
    ranking: {metric: auc, voters: [auc]}
