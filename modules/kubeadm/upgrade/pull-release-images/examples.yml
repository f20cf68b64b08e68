- name: Pull the images
  pull_release_images: { version: 1.34.3, upgrade: '{{ upgrade }}' }
