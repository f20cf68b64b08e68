- name: Change kube-proxy, or leave it as it was
  block:
    - name: Take the cluster's lock
      cluster_lock:

    - import_role: { name: maintenance, tasks_from: window }

    - name: Change its ConfigMap, and recreate its pods one at a time
      kube_proxy_settings:
        config: '{{ kube_proxy_config }}'
        feature_gates: '{{ kube_proxy_feature_gates }}'
        nodes: "{{ nodes | map(attribute='node') | list if ansible_limit is defined else omit }}"
        timeout: '{{ ready_timeout }}'
  rescue:
    - name: Put kube-proxy back
      put_back:

    - name: Halt
      fail:
        msg: |-
          kube-proxy has its earlier settings.
          {{ ansible_failed_result.msg }}
