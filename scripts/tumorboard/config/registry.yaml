# What the workflow knows by name.

# estimator: the scikit-learn class.
# scale:     how its input is prepared within the fold (imputed, indicator-coded, then scaled).
# fixed:     arguments that a configuration cannot change.
# cost:      the rough time of one fit against the others, for sharing out the cores.
methods:
  logistic:
    estimator: sklearn.linear_model:LogisticRegression
    scale: standard
    cost: 1
    settings:
      C: &positive {type: number, exclusiveMinimum: 0, default: 1}
      class_weight: &class_weight {type: string, enum: [balanced]}
      max_iter: &count {type: integer, minimum: 1, default: 1000}
  svm:
    estimator: tumorboard.models.svm:SVMClassifier
    scale: standard
    cost: 1
    settings:
      C: *positive
      kernel: {type: string, enum: [rbf, linear], default: rbf}
      gamma: {type: number, exclusiveMinimum: 0}
      class_weight: *class_weight
      calibrate: {type: boolean, default: false}
  knn:
    estimator: tumorboard.models.neighbours:NeighboursClassifier
    scale: standard
    cost: 0.5
    settings:
      n_neighbors: {<<: *count, default: 5}
  mlp:
    estimator: tumorboard.models.network:NetworkClassifier
    scale: standard
    cost: 8
    settings:
      hidden_layer_sizes:
        {type: array, items: {type: integer, minimum: 1, maximum: 10000}, minItems: 1, default: [100]}
      alpha: {type: number, minimum: 0, default: 0.0001}
      learning_rate_init: {<<: *positive, default: 0.001}
      batch_size: {<<: *count, default: 200}
      max_iter: {<<: *count, default: 200}
  tree:
    estimator: sklearn.tree:DecisionTreeClassifier
    scale: none
    cost: 10
    settings:
      criterion: {type: string, enum: [gini, entropy], default: gini}
      max_depth: {type: integer, minimum: 1}
      min_samples_leaf: {<<: *count, default: 1}
      class_weight: *class_weight
  bagging:
    estimator: tumorboard.models.bagging:BaggedClassifier
    settings:
      learner: {type: string, default: tree}
      members:
        type: [integer, array]
        minimum: 1
        maximum: 1000
        items: {type: integer, minimum: 1, maximum: 1000}
        minItems: 1
        uniqueItems: true
        default: 9
      voting: {type: string, enum: [soft, hard], default: soft}

# reader: a function from the settings, and the fetched files if any, to a Cohort.
sources:
  wdbc:
    kind: table
    reader: tumorboard.data.wdbc:read_wdbc
    settings: {}
  synthetic:
    kind: images
    reader: tumorboard.data.synthetic:read_synthetic
    settings:
      patients: {type: integer, minimum: 6, maximum: 1000, default: 30}
      images_per_patient: {type: integer, minimum: 1, maximum: 100, default: 6}
  breakhis:
    kind: images
    reader: tumorboard.data.breakhis:read_breakhis
    settings:
      magnifications:
        type: array
        items: {type: integer, enum: [40, 100, 200, 400]}
        minItems: 1
        uniqueItems: true
        default: [40, 100, 200, 400]
      path: {type: string}
      official_folds: {type: string}

# Downloads, by the file name under which a mirror holds them.
files:
  BreaKHis_v1.tar.gz:
    url: https://www.inf.ufpr.br/vri/databases/BreaKHis_v1.tar.gz
    sha256: d118014cf8a58f6d1fc4571e55efb523c932c85cfba2fb05627e455fc40bd640
  mkfold.tar.gz:
    url: https://www.inf.ufpr.br/lesoliveira/download/mkfold.tar.gz
    sha256: db7e2f16c398fbc42286b4f7d65e5f55c8f94d95123a46dfd052d8117d68ae27

backbones:
  densenet201:
    name: densenet201.tv_in1k
    revision: 8d2e0f14ef7363343a1a15d6535db01e161ab3a9
    sha256: 0f5db56213cd09ba5b4c53ddcdab0ae1c9a11bbd8fc07f0da71b0c099b2fd971
  inception_v3:
    name: inception_v3.tv_in1k
    revision: 393d84cc85c467d8fbc0dc81a65c04e87a32572c
    sha256: 9c452c63a67fd03a38a78c401ba12d4be0e926df63c93403de3a29f6df20fefb
  mobilenet_v2:
    name: mobilenetv2_100.ra_in1k
    revision: 5afa12513b048c79b9147a5d210e9bdc50035481
    sha256: 55ea4fb3a96010b933710ebf44fc965b070d5cd054d3f35e44f2d1320b4a714e
