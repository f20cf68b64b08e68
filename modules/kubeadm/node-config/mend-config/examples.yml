- name: Mend containerd's file, with that of w2 if it cannot be read
  mend_config: { component: runtime, copy_from: w2 }
