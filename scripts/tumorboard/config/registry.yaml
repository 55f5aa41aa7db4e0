# What the workflow knows by name.

# about:     its phrase in the report's methods.
# estimator: the scikit-learn class.
# scale:     how its input is prepared within the fold (imputed, indicator-coded, then scaled).
#            Without it, the estimator takes missing values and categories itself.
# ensemble:  how it uses other models. fixed: arguments that a configuration cannot change.
# varies:    the setting for which a list gives one model per value.
# needs:     the kind of outcome that it is for, if only one.
# tiles:     whether it reads the tiles of slides, and not only their mean.
# cost:      the rough time of one fit against the others, for sharing out the cores.
# shares:    whether the members of a bag share most of that time.
methods:
  recommended:
    about: an average of ridge logistic regression (at the three penalties around the highest marginal likelihood, or at three fixed ones where patients have several rows), a Gaussian kernel model (under 100 columns, up to 10,000 rows), extremely randomised trees (up to 10,000 rows) and gradient boosting (from 1,000 patients, or above 10,000 rows), with patients weighted equally and skewed columns replaced by normal scores; where patients have several rows of 200 or more columns, it is the ridge alone, on the columns as they are
    estimator: tumorboard.models.recommended:RecommendedClassifier
    cost: 10
    settings: {}
  logistic:
    about: logistic regression
    estimator: sklearn.linear_model:LogisticRegression
    scale: standard
    cost: 1
    settings:
      C: &positive {type: number, exclusiveMinimum: 0, default: 1}
      class_weight: &class_weight {type: string, enum: [balanced]}
      max_iter: &count {type: integer, minimum: 1, default: 1000}
  cox:
    about: Cox's (1972) proportional hazards model, with Efron's ties, on follow-up cut at the horizon, and with a ridge penalty where there are under five events per column
    estimator: tumorboard.models.cox:CoxClassifier
    needs: horizon
    cost: 6
    settings: {}
  score:
    about: an existing score, which, unless it is a risk or a category, becomes a probability by one logistic curve for all rows, so that its order stands
    estimator: tumorboard.models.score:ScoreClassifier
    cost: 1
    settings:
      column: {type: string}
      is_risk: {type: boolean}
  svm:
    about: a support vector machine (Cortes and Vapnik, 1995)
    estimator: tumorboard.models.svm:SVMClassifier
    scale: standard
    cost: 1
    shares: true
    settings:
      C: *positive
      kernel: {type: string, enum: [rbf, linear], default: rbf}
      gamma: {type: number, exclusiveMinimum: 0}
      class_weight: *class_weight
      calibrate: {type: boolean, default: false}
  knn:
    about: nearest neighbours
    estimator: tumorboard.models.neighbours:NeighboursClassifier
    scale: standard
    cost: 0.5
    shares: true
    settings:
      n_neighbors: {<<: *count, default: 5}
  mlp:
    about: a ReLU network trained with Adam (Kingma and Ba, 2015)
    estimator: tumorboard.models.network:NetworkClassifier
    scale: standard
    cost: 8
    settings:
      hidden_layer_sizes: &layers
        {type: array, items: {type: integer, minimum: 1, maximum: 10000}, minItems: 1, default: [100]}
      alpha: {type: number, minimum: 0, default: 0.0001}
      learning_rate_init: {<<: *positive, default: 0.001}
      batch_size: {<<: *count, default: 200}
      max_iter: {<<: *count, default: 200}
  tree:
    about: a CART tree (Breiman et al., 1984)
    estimator: sklearn.tree:DecisionTreeClassifier
    scale: none
    cost: 10
    settings:
      criterion: {type: string, enum: [gini, entropy], default: gini}
      max_depth: {type: integer, minimum: 1}
      min_samples_leaf: {<<: *count, default: 1}
      class_weight: *class_weight
  attention:
    about: gated attention over a slide's tiles (Ilse et al., 2018), averaged over one network for each inner fold, which stops it early
    estimator: tumorboard.models.attention:AttentionClassifier
    tiles: true
    cost: 150
    settings:
      hidden_units: {type: integer, minimum: 1, maximum: 1024, default: 8}
      learning_rate: {<<: *positive, default: 0.01}
      penalty: {type: number, minimum: 0, default: 1}
      epochs: {<<: *count, default: 60}
      patience: {<<: *count, default: 8}
      inner_folds: {type: integer, minimum: 2, maximum: 100, default: 5}
  xgboost:
    about: XGBoost (Chen and Guestrin, 2016)
    estimator: tumorboard.models.xgb:XGBoostClassifier
    cost: 8
    settings:
      <<: &boosted_trees
        n_estimators: {<<: *count, default: 200}
        learning_rate: {<<: *positive, default: 0.03}
        subsample: &share {type: number, exclusiveMinimum: 0, maximum: 1, default: 0.7}
        colsample_bytree: {<<: *share, default: 0.5}
        reg_alpha: &penalty {type: number, minimum: 0}
        reg_lambda: {<<: *penalty, default: 5}
        max_bin: {type: integer, minimum: 2, maximum: 65535, default: 64}
      max_depth: {<<: *count, default: 3}
      min_child_weight: {<<: *penalty, default: 1}
      gamma: *penalty
  lightgbm:
    about: LightGBM (Ke et al., 2017)
    estimator: tumorboard.models.lgbm:LightGBMClassifier
    cost: 5
    settings:
      <<: *boosted_trees
      num_leaves: {type: integer, minimum: 2, maximum: 131072, default: 6}
      max_depth: {type: integer, minimum: 1}
      min_child_samples: {<<: *count, default: 10}
  # An entry with the key `estimator` is of this method. Its `tune` is the classifier's own.
  estimator:
    about: a classifier by its import path
    estimator: tumorboard.models.imported:imported_classifier
    cost: 15
    settings:
      estimator: {type: string}
      settings: {type: object}
      tune: {type: object}
      scale: {type: string, enum: [standard, range, none, raw], default: standard}
      calibrate: {type: boolean, default: false}
      packages:
        type: array
        items:
          type: string
          pattern: '^\w[\w.+-]*( ?[<>=!~][\w.*,<>=!| +-]*)?$'
          expected: a package of conda-forge, such as 'catboost >=1.2'

  # WEKA's learners
  c45:
    about: a C4.5 tree (Quinlan, 1993)
    estimator: tumorboard.models.c45:C45Classifier
    cost: 1
    settings:
      confidence: {type: number, exclusiveMinimum: 0, maximum: 0.5, default: 0.25}
      min_leaf: {<<: *count, default: 2}
      laplace: {type: boolean, default: false}
  bayes_net:
    about: naive Bayes after MDL discretisation (Fayyad and Irani, 1993)
    estimator: tumorboard.models.bayes_net:BayesNetClassifier
    cost: 2
    settings:
      alpha: {<<: *positive, default: 0.5}
  smo:
    about: a linear support vector machine with WEKA's defaults
    estimator: tumorboard.models.presets:SMOClassifier
    cost: 1
    settings:
      C: *positive
  ibk:
    about: nearest neighbours with WEKA's distance
    estimator: tumorboard.models.ibk:IBkClassifier
    cost: 1
    settings:
      n_neighbors: {<<: *count, default: 1}
  perceptron:
    about: WEKA's multilayer perceptron
    estimator: tumorboard.models.perceptron:PerceptronClassifier
    cost: 15
    settings:
      hidden_units: {type: integer, minimum: 1, maximum: 10000}
      learning_rate: {<<: *positive, default: 0.3}
      momentum: {type: number, minimum: 0, exclusiveMaximum: 1, default: 0.2}
      epochs: {<<: *count, default: 500}
  random_forest:
    about: a random forest (Breiman, 2001) with WEKA's defaults
    estimator: tumorboard.models.presets:ForestClassifier
    cost: 15
    settings:
      n_estimators: {<<: *count, default: 100}
  zero_r:
    about: the majority class
    estimator: tumorboard.models.presets:ZeroRClassifier
    cost: 0.2
    settings: {}

  # H2O's learners
  gbm:
    about: gradient boosting (Friedman, 2001) with H2O's defaults
    estimator: tumorboard.models.presets:GBMClassifier
    cost: 10
    settings:
      n_estimators: {<<: *count, default: 50}
      max_depth: {<<: *count, default: 5}
      learning_rate: {<<: *positive, default: 0.1}
      min_samples_leaf: {<<: *count, default: 10}
  drf:
    about: a random forest (Breiman, 2001) with H2O's defaults
    estimator: tumorboard.models.presets:DRFClassifier
    cost: 8
    settings:
      n_estimators: {<<: *count, default: 50}
      max_depth: {<<: *count, default: 20}
  glm:
    about: an elastic net (Zou and Hastie, 2005) with H2O's penalty
    estimator: tumorboard.models.presets:GLMClassifier
    cost: 4
    settings:
      l1_ratio: {type: number, minimum: 0, maximum: 1, default: 0.5}
      penalty: {type: number, exclusiveMinimum: 0}
  dnn:
    about: H2O's deep network, trained with ADADELTA (Zeiler, 2012)
    estimator: tumorboard.models.dnn:DNNClassifier
    cost: 10
    settings:
      hidden_layer_sizes: {<<: *layers, default: [200, 200]}
      epochs: {<<: *count, default: 10}

  # Ensembles
  bagging:
    about: bagging (Breiman, 1996)
    ensemble: bag
    varies: members
    estimator: tumorboard.models.bagging:BaggedClassifier
    settings: &bag_settings
      learner: {type: string, default: tree}
      members: &members
        type: [integer, array]
        items: {type: integer, minimum: 1, maximum: 1000}
        minItems: 1
        uniqueItems: true
        default: 9
      voting: {type: string, enum: [soft, hard], default: soft}
  underbagging: &balanced_bag
    about: UnderBagging
    ensemble: bag
    varies: members
    estimator: tumorboard.models.bagging:BaggedClassifier
    fixed: {sampler: under}
    settings:
      <<: *bag_settings
      learner: &c45 {type: string, default: c45}
      members: {<<: *members, default: 10}
  overbagging:
    about: OverBagging
    <<: *balanced_bag
    fixed: {sampler: over}
  roughly_balanced_bagging:
    about: Roughly Balanced Bagging (Hido et al., 2009)
    <<: *balanced_bag
    fixed: {sampler: roughly_balanced}
  adaboost: &boost
    about: AdaBoost.M2 (Freund and Schapire, 1996)
    ensemble: boost
    estimator: tumorboard.models.boosting:BoostedClassifier
    settings: &boost_settings
      learner: *c45
      rounds: {type: integer, minimum: 1, maximum: 1000, default: 10}
  rusboost:
    about: RUSBoost (Seiffert et al., 2010)
    <<: *boost
    fixed: {sampler: under}
  eusboost:
    about: EUSBoost (Galar et al., 2013)
    ensemble: boost
    estimator: tumorboard.models.eusboost:EUSBoostClassifier
    cost: 40
    settings:
      <<: *boost_settings
      population: {type: integer, minimum: 2, maximum: 10000, default: 50}
      evaluations: {type: integer, minimum: 1, maximum: 10000000, default: 10000}
  fusion:
    about: a vote (Kittler et al., 1998)
    ensemble: combined
    varies: rule
    estimator: tumorboard.models.combined:FusionClassifier
    settings:
      learners: &learners
        type: array
        items: {type: string}
        minItems: 2
        uniqueItems: true
        default: [bayes_net, smo, random_forest, c45, perceptron, ibk, zero_r]
      rule: &one_or_more
        type: [string, array]
        items: {type: string, enum: [majority, average, product, minimum, maximum]}
        minItems: 1
        uniqueItems: true
        default: average
      search: {type: string, enum: [fixed, greedy, all], default: fixed}
      inner_folds: &inner_folds {type: integer, minimum: 2, maximum: 100, default: 5}
  stacking:
    about: a stack (Wolpert, 1992)
    ensemble: combined
    varies: meta
    estimator: tumorboard.models.combined:StackedClassifier
    settings:
      learners: {<<: *learners, default: [gbm, drf, glm, dnn]}
      meta: {<<: *one_or_more, items: {type: string}, default: glm}
      inner_folds: *inner_folds

# The kinds of outcome beyond two classes, each a module of tumorboard.outcomes, with the keys that
# it adds to a data set. Any of its keys chooses it.
outcomes:
  many_classes: {ordered: {type: boolean}}
  horizon: {horizon: &horizon {type: number, exclusiveMinimum: 0, required: true}, time: {type: string, required: true}}

# The kinds of entry under `features:`, each a module of tumorboard.representations, with its keys.
# The key of the kind's own name chooses it.
representations:
  join: {join: {type: array, items: {type: string}, minItems: 2, uniqueItems: true}}
  columns: {columns: {type: array, items: {type: string}, minItems: 1, uniqueItems: true}}
  segmentation: {segmentation: {type: string, enum: [fuzzy_c_means, level_set, grey_level]}}
  backbone:
    backbone: {type: string}
    weights: {type: string}
    sha256: {type: string, pattern: "^[0-9a-f]{64}$", expected: 64 hexadecimal digits}
    stain: {type: string, enum: [none, reinhard], default: none}
    normalise: {type: boolean, default: true}
    clahe: {type: boolean, default: true}
    augment: {type: string, enum: [none, balance], default: none}
    scales:
      type: array
      items: {type: [integer, string], enum: [whole, native, 1, 2, 3, 4, 5, 6, 7, 8]}
      minItems: 1
      uniqueItems: true
      default: [whole]
    symmetries: {type: integer, enum: [1, 2, 4, 8], default: 1}
    square_root: {type: boolean, default: false}
    layers: {type: string, enum: [last, all], default: last}
    precision: {type: string, enum: [auto, float32, bfloat16], default: auto}
    revision: {type: string, pattern: "^\\w[\\w.-]*$", expected: "a commit, a tag or a branch"}
    # What a model's card says. encoders.yaml has these for the encoders that are known by name.
    arguments:
      type: object
      additionalProperties: {type: [boolean, number, string, array]}
    mean: {type: array, items: {type: number}}
    std: {type: array, items: {type: number, exclusiveMinimum: 0}}
    resize: {type: integer, minimum: 8, maximum: 4096}
    crop: {type: [integer, string], maximum: 4096}
    interpolation: {type: string, enum: [bilinear, bicubic, lanczos]}
    pooling: {type: string, enum: [class, mean, class_and_mean]}
    # For slides: a tile's side on the glass.
    tile_microns: {type: number, minimum: 10, maximum: 10000, default: 112}

# reader:          a function from a Reading to a Cohort.
# file, layout:    a table to download, and the keys by which it is read.
# follow_up:       the column of times, for an entry that gives a `horizon`.
# outcome_columns: those that give the label away, left out unless an evaluation asks for the leak.
sources:
  wdbc:
    kind: table
    reader: tumorboard.data.wdbc:read_wdbc
    settings: &gaps
      missing: {type: string, enum: [impute, drop], default: impute}
      subgroups: &columns {type: array, items: {type: string}}
  wbc:
    kind: table
    reader: tumorboard.data.tables:read_table
    file: breast-cancer-wisconsin.data
    layout:
      columns:
        [id, clump_thickness, cell_size, cell_shape, marginal_adhesion, epithelial_size, bare_nuclei,
         bland_chromatin, normal_nucleoli, mitoses, class]
      label: class
      classes: {benign: ["2"], malignant: ["4"]}
      patient: id
    credit: Wolberg and Mangasarian, University of Wisconsin
    settings: *gaps
  wpbc:
    kind: table
    reader: tumorboard.data.tables:read_table
    file: wpbc.data
    outcome_columns: [time]
    layout:
      columns:
        [id, class, time,
         radius_mean, texture_mean, perimeter_mean, area_mean, smoothness_mean, compactness_mean,
         concavity_mean, concave_points_mean, symmetry_mean, fractal_dimension_mean,
         radius_se, texture_se, perimeter_se, area_se, smoothness_se, compactness_se,
         concavity_se, concave_points_se, symmetry_se, fractal_dimension_se,
         radius_worst, texture_worst, perimeter_worst, area_worst, smoothness_worst, compactness_worst,
         concavity_worst, concave_points_worst, symmetry_worst, fractal_dimension_worst,
         tumor_size, lymph_nodes]
      label: class
      classes: {no recurrence: ["N"], recurrence: [R]}
      patient: id
    credit: Wolberg, Street and Mangasarian, University of Wisconsin
    follow_up: time
    settings: {<<: *gaps, horizon: *horizon}
  ljubljana:
    kind: table
    reader: tumorboard.data.tables:read_table
    file: breast-cancer.data
    layout:
      columns:
        [class, age, menopause, tumor-size, inv-nodes, node-caps, deg-malig, breast, breast-quad,
         irradiat]
      label: class
      classes: {no recurrence: [no-recurrence-events], recurrence: [recurrence-events]}
      categorical: [deg-malig]
      one_per_patient: true
    credit: Zwitter and Soklic, Institute of Oncology, Ljubljana
    settings: *gaps
  synthetic:
    kind: images
    reader: tumorboard.data.synthetic:read_synthetic
    settings:
      patients: {type: integer, minimum: 6, maximum: 1000, default: 30}
      images_per_patient: {type: integer, minimum: 1, maximum: 100, default: 6}
  synthetic_slides:
    kind: images
    reader: tumorboard.data.synthetic:read_synthetic
    settings:
      patients: {type: integer, minimum: 10, maximum: 1000, default: 100}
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
      label: {type: string, enum: [subtype]}
      classes: {type: [array, object], items: {type: string}, additionalProperties: *columns}
      leave_out: *columns
      subgroups: *columns

# Downloads, by the file name under which a mirror holds them.
files:
  BreaKHis_v1.tar.gz:
    url: https://www.inf.ufpr.br/vri/databases/BreaKHis_v1.tar.gz
    sha256: d118014cf8a58f6d1fc4571e55efb523c932c85cfba2fb05627e455fc40bd640
  mkfold.tar.gz:
    url: https://www.inf.ufpr.br/lesoliveira/download/mkfold.tar.gz
    sha256: db7e2f16c398fbc42286b4f7d65e5f55c8f94d95123a46dfd052d8117d68ae27
  # A zip's checksum changes when it is repacked, so these are those of its member.
  breast-cancer-wisconsin.data:
    <<: &wisconsin
      zip: breast+cancer+wisconsin+original.zip
      url: https://archive.ics.uci.edu/static/public/15/breast+cancer+wisconsin+original.zip
    sha256: 402c585309c399237740f635ef9919dc512cca12cbeb20de5e563a4593f22b64
  wpbc.data:
    <<: *wisconsin
    sha256: f2bd5ccdb6086fa832370dc043319907430cf6bfcfd3b96a3961a357be345c8e
  breast-cancer.data:
    zip: breast+cancer.zip
    url: https://archive.ics.uci.edu/static/public/14/breast+cancer.zip
    sha256: ca7d3fa97b62ff967b6894ffbb3acaaf4a51062e0149e5950b3ad6f685970b65

weights:
  densenet201.tv_in1k:
    revision: 8d2e0f14ef7363343a1a15d6535db01e161ab3a9
    sha256: 0f5db56213cd09ba5b4c53ddcdab0ae1c9a11bbd8fc07f0da71b0c099b2fd971
  inception_v3.tv_in1k:
    revision: 393d84cc85c467d8fbc0dc81a65c04e87a32572c
    sha256: 9c452c63a67fd03a38a78c401ba12d4be0e926df63c93403de3a29f6df20fefb
  mobilenetv2_100.ra_in1k:
    revision: 5afa12513b048c79b9147a5d210e9bdc50035481
    sha256: 55ea4fb3a96010b933710ebf44fc965b070d5cd054d3f35e44f2d1320b4a714e

features:
  table: {columns: ["*"]}
  densenet201: {backbone: densenet201.tv_in1k}
  inception_v3: {backbone: inception_v3.tv_in1k}
  mobilenet_v2: {backbone: mobilenetv2_100.ra_in1k}
  # Architecture from the whole image, and texture from tiles near its own resolution.
  recommended: {join: [recommended-whole, recommended-tiles]}
  recommended-whole: &recommended
    {backbone: densenet201.tv_in1k, normalise: false, clahe: false, square_root: true}
  recommended-tiles:
    {<<: *recommended, backbone: mobilenetv2_100.ra_in1k, scales: [2], layers: all, symmetries: 2}
  fuzzy_c_means: {segmentation: fuzzy_c_means}
  level_set: {segmentation: level_set}
  grey_level: {segmentation: grey_level}
