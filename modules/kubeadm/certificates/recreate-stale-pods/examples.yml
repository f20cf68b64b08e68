- name: Recreate the pods that mount a renewed certificate, one host at a time
  recreate_stale_pods:
  throttle: 1
