import { defineSpec } from '#protocol/spec.ts'
import { preflight } from '../../arguments.ts'
import { sans } from '../arguments.ts'

export const kubeadmConfigSans = defineSpec({
  name: 'kubeadm_config_sans',
  about: "Adds names to the API server's certSANs in kubeadm-config.",
  cluster: true,
  args: { sans, preflight },
})
