- name: Make a folder for the download
  tempfile:
    state: directory
    suffix: .containerd
  register: download
