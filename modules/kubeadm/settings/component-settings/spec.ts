import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { defaulted, defineSpec, defineStep, oneOf, required, signature } from '#protocol/spec.ts'
import { feature_gates, flagsType, timeout, volumesType } from '../arguments.ts'

export const componentSettings = defineSpec({
  name: 'component_settings',
  about:
    "Sets flags, feature gates and volumes in a component's manifest, and mounts the files that those flags name. " +
    'It asks the program first whether it takes the flags, restarts it if such a file is newer than its process, and ' +
    'fails with the line from its log if it does not come back. A worker skips it.',
  args: {
    component: required(oneOf(...CONTROL_PLANE), 'The static pod.'),
    flags: defaulted(flagsType, {}, "Flags by their names. To remove one of kubeadm's own gives it kubeadm's value."),
    feature_gates,
    volumes: defaulted(volumesType, {}, "Volumes as in kubeadm's `extraVolumes`. `state: absent` removes one."),
    timeout,
  },
  agent: signature<{ configuration?: string }>(),
})

export const readConfiguration = defineStep<{}, { configuration?: string }>('read_configuration')
