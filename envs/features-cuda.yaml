# PyTorch's own wheels bring CUDA with them, so this builds the same on a login node with no GPU.
channels:
  - conda-forge
dependencies:
  - python =3.11
  - pip
  - pip:
      - charset-normalizer>=3.3,<4
      - h5py>=3.11,<4
      - huggingface_hub>=1.3,<3
      - imagecodecs>=2025.3
      - numpy>=2.2,<3
      - onnx>=1.17,<2
      - onnxruntime>=1.22,<2
      - opencv-python-headless>=4.10,<6
      - openslide-bin>=4.0.0.6,<5
      - openslide-python>=1.4,<2
      - openvino>=2026.5,<2027 ; sys_platform == 'linux' and platform_machine == 'x86_64'
      - pandas>=3.0,<4
      - pillow>=11,<14
      - pyarrow>=19
      - pydicom>=3.0.2,<4
      - pytorch-lightning>=2.5,<3
      - tifffile>=2025.1
      - timm>=1.0.20,<2
      - torch>=2.8,<2.15
      - torchvision>=0.23,<0.30
      - tqdm>=4.66,<5
      - transformers>=5,<6
