- name: Delete the fetched programs
  drop_releases:
