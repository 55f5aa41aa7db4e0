channels:
  - conda-forge
dependencies:
  - python =3.11
  - jinja2 >=3.1,<4
  - matplotlib-base >=3.10,<4
  - numpy >=2.2,<3
  - pandas >=3.0,<4
  - pyarrow >=19
  - scipy >=1.15,<2
