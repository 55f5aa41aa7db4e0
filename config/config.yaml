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

studies:
  wdbc:
    title: Wisconsin Diagnostic Breast Cancer
    datasets: [wdbc]
    models: [logistic, svm, knn, mlp, tree, bagged-svm, bagged-tree]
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
