galaxy_info: { author: nobody }
dependencies:
  - { role: common, flavour: from base }
  - common
