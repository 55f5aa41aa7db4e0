channels:
  - conda-forge
dependencies:
  - python =3.11
  - charset-normalizer >=3.3,<4
  - huggingface_hub >=1.0,<3
  - numpy >=2.2,<3
  - openpyxl >=3.1,<4
  - pandas >=3.0,<4
  - pillow >=11,<14
  - pyarrow >=19
  - requests >=2.32,<3
  - scikit-learn >=1.8,<2
  - scipy >=1.15,<2
  - tqdm >=4.66,<5
