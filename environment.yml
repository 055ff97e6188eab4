name: sinkhorn-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - jupyterlab>=4.2,<5
  - anywidget>=0.9.18
  - ipywidgets>=8.1,<9
  - numpy>=2
  - scipy>=1.15.3
  - matplotlib-base>=3.9
  - threadpoolctl>=3.5
  - pillow>=11
  - pytorch-cpu>=2.6
  - scikit-learn>=1.4
  - nbval>=0.11
  - pytest>=8
  - pytest-xdist
  - beautifulsoup4>=4.13
  - openpyxl>=3.1
  - pandas>=2.2.2
  - pot>=0.9.5
  - nodejs>=20
  - pip
  - pip:
      - -e .
