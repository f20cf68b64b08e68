- name: Stop if the API would be down while this host is
  check_endpoint:
