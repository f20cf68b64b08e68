import { defineSpec } from '#protocol/spec.ts'

export const mendKubeadmConfig = defineSpec({
  name: 'mend_kubeadm_config',
  about:
    "Makes the edits of this host's `mend_manifests` in kubeadm-config too, so that an upgrade does not bring the " +
    'fault back. While the API is down it warns, and a later run makes them.',
  args: {},
})
