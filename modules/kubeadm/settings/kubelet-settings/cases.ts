const CONFIG = '/var/lib/kubelet/config.yaml'
const files = { [CONFIG]: 'apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n' }

export default [
  {
    args: { config: { maxPods: 200 } },
    files,
    changes: [`write ${CONFIG}`],
    refuses: {
      files: { ...files, '/etc/default/kubelet': 'KUBELET_EXTRA_ARGS=--max-pods=50\n' },
      message: /flag --max-pods overrides maxPods/,
    },
  },
]
