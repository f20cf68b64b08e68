- name: Keep events for two hours, and drop a feature gate
  component_settings:
    component: kube-apiserver
    flags: { event-ttl: 2h }
    feature_gates: { KMSv2: null }
