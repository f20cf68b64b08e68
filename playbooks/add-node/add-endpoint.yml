# The old address goes on working throughout.

- name: Change the hosts outside --limit, and the cluster
  vars:
    endpoint_name: "{{ control_plane_endpoint | regex_replace(':[0-9]+$', '') | trim('[]') }}"
  block:
    - name: Take the cluster's lock
      cluster_lock:

    - name: Add the name to the API servers' certificates
      api_server_sans: { sans: ['{{ endpoint_name }}'] }
      delegate_to: '{{ item }}'
      loop: '{{ joining.control_planes }}'

    - name: Put the endpoint into kubeadm-config, cluster-info and kube-proxy
      endpoint_in_cluster: { endpoint: '{{ control_plane_endpoint }}' }

    - name: Point each node's kubeconfigs at it
      endpoint_in_kubeconfigs: { endpoint: '{{ control_plane_endpoint }}' }
      delegate_to: '{{ item }}'
      loop: '{{ joining.nodes }}'
