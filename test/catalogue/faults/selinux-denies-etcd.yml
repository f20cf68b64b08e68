about: SELinux enforces, and etcd's folder lacks a label that containers may write to.
source: https://github.com/kubernetes/kubeadm/issues/279
facts:
  cp1:
    pods.0.running: false
    pods.0.difference: has exited with status 1
    denials:
      - process: etcd
        age: 12
        text: >-
          avc:  denied  { write } for  pid=2103 comm="etcd" name="etcd" dev="dm-0" ino=67
          scontext=system_u:system_r:container_t:s0:c1,c2 tcontext=system_u:object_r:var_lib_t:s0 tclass=dir permissive=0
cause: { check: selinux-denial, host: cp1, says: SELinux denies etcd }
