channels:
  - conda-forge
dependencies:
  - python =3.11
  - deap >=1.4,<2
  - numba >=0.61,<1
  - numpy >=2.2,<3
  - pandas >=3.0,<4
  - pyarrow >=19
  - scikit-learn >=1.8,<2
  - scipy >=1.15,<2
  - threadpoolctl >=3.5,<4
