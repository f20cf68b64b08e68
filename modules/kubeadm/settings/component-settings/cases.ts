const MANIFEST = '/etc/kubernetes/manifests/kube-scheduler.yaml'
const files = {
  [MANIFEST]: `kind: Pod
metadata: { name: kube-scheduler, namespace: kube-system }
spec:
  containers:
  - name: kube-scheduler
    image: registry.k8s.io/kube-scheduler:v1.34.3
    command:
    - kube-scheduler
    - --bind-address=127.0.0.1
`,
}

export default [
  {
    args: { component: 'kube-scheduler', flags: { config: '/etc/scheduler/config.yaml' } },
    files: { ...files, '/etc/scheduler/config.yaml': 'kind: KubeSchedulerConfiguration\n' },
    changes: [`write ${MANIFEST}`],
    refuses: { files, message: /--config names .*, which this host does not have/ },
  },
  { module: 'read_configuration', live: 'It needs an API server; test/cluster/reconfigure.test.ts covers it.' },
]
