about: The API server reaches the memory limit in its manifest, and the kernel kills it each time.
source: https://github.com/kubernetes/kubernetes/issues/105265
facts:
  cp1:
    pods.1.running: false
    pods.1.difference: has exited with status 137
    kernelLog.lines:
      - age: 20
        text: 'Memory cgroup out of memory: Killed process 4242 (kube-apiserver) total-vm:9208060kB, anon-rss:8264296kB'
cause: { check: oom-kill, host: cp1, says: kills kube-apiserver }
