- name: Make the API server valid for a new name and address
  api_server_sans:
    sans: [api.cluster.example, 192.0.2.10]
