# From the top of the checkout: conda env create -f environment.yml
name: grudgelab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - altair>=5.5
  - anywidget>=0.9
  - bracex>=2.1.1
  - click>=8.2
  - httpx2>=2.13
  - ipykernel>=6.29
  - ipython>=8.18
  - ipywidgets>=8.1
  - jinja2>=3.1
  - jupyter_client>=8.6
  - jupyterlab>=4.2
  - loky>=3.5
  - markdown-it-py>=3.0
  - matplotlib-base>=3.9
  - msgspec>=0.19
  - nbconvert-core>=7.16
  - nbformat>=5.10
  - pandas>=2.2
  - papermill>=2.6
  - platformdirs>=4.2
  - pydantic>=2.8
  - pyyaml>=6.0
  - regex>=2024.11.6
  - rich>=13.7
  - tenacity>=9.0
  - tomlkit>=0.13
  - tqdm>=4.66
  - traitlets>=5.14
  - vl-convert-python>=1.7
  - wcmatch>=10.0
  - pip
  - pip:
      - --editable .
