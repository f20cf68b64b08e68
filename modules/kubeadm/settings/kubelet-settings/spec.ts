import { defaulted, defineSpec } from '#protocol/spec.ts'
import { feature_gates, settingsType } from '../arguments.ts'

export const kubeletSettings = defineSpec({
  name: 'kubelet_settings',
  about:
    "Sets fields of kubelet's configuration file, and restarts kubelet if it is older than that file. It asks kubelet " +
    'first whether it takes them, and refuses a setting that a flag or a drop-in would override.',
  args: { config: defaulted(settingsType, {}, 'Fields of KubeletConfiguration.'), feature_gates },
})
