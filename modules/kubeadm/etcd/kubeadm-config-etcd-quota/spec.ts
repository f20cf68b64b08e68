import { defineSpec, required } from '#protocol/spec.ts'
import { byteCount } from '../space-arguments.ts'

export const kubeadmConfigEtcdQuota = defineSpec({
  name: 'kubeadm_config_etcd_quota',
  about:
    "Puts etcd's quota into kubeadm-config, so that an upgrade or a new control plane keeps it. It leaves the " +
    'configuration of an external etcd alone. If the API does not take the change, it warns and does not fail.',
  args: { bytes: required(byteCount, 'The quota.') },
})
