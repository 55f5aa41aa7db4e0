channels:
  - conda-forge
dependencies:
  - python =3.11
  - numpy >=2.2,<3
  - onnx >=1.17,<2
  - onnxruntime >=1.22,<2 *cpu
  - pandas >=3.0,<4
  - pillow >=11,<14
  - py-opencv >=4.10,<6 headless*
  - pyarrow >=19
  - pytorch-cpu >=2.8,<2.15
  - pytorch-lightning >=2.5,<3
  - scikit-image >=0.25,<1
  - timm >=1.0.20,<2
  - torchvision >=0.23,<0.30
  - tqdm >=4.66,<5
  - transformers >=5,<6
