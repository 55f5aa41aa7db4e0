# The default: two small studies that need no data set host. config/README.md has every key.

seed: 0

datasets:
  wdbc: {source: wdbc}
  # Drawn images, to try the image stages without downloading BreakHis.
  synthetic: {source: synthetic}

models:
  # One bag of nine also gives those of three, five and seven.
  bagged-svm: {method: bagging, learner: svm, members: [3, 5, 7, 9]}
  bagged-tree: {method: bagging, learner: tree, members: [3, 5, 7, 9]}
  # Chooses among WEKA's learners, level by level, on inner folds.
  fusion:
    learners: [bayes_net, smo, c45, ibk, perceptron]
    search: greedy
  # H2O's four learners, each in turn as the meta-learner of all four.
  stack: {method: stacking, learners: [gbm, drf, glm, dnn], meta: [gbm, drf, glm, dnn]}
  rfe-network:
    method: mlp
    hidden_layer_sizes: [10, 20, 10]
    learning_rate_init: 0.01
    select: {method: rfe, features: 4}

studies:
  wdbc:
    title: Wisconsin Diagnostic Breast Cancer
    datasets: [wdbc]
    models:
      [logistic, svm, knn, mlp, tree, gbm, drf, glm, dnn, bagged-svm, bagged-tree, fusion, stack,
       rfe-network, eusboost]
    evaluation: {scheme: kfold, folds: 5, repeats: 2}

  synthetic:
    title: Synthetic H&E-like images
    datasets: [synthetic]
    features: [mobilenet_v2]
    models: [logistic, svm, knn, bagged-svm]
    # The same models twice, to show what splitting by image hides.
    evaluations:
      by-patient: {split_by: patient}
      by-image: {split_by: sample}

figures: {format: svg, dpi: 300}
