import { defaulted, defineSpec, flag } from '#protocol/spec.ts'

export const prepareUnits = defineSpec({
  name: 'prepare_units',
  about:
    'Unmasks, enables and starts the container runtime and kubelet, and lifts a `TasksMax` that one of them is near. ' +
    'On a host that has not joined, kubelet is enabled but not started.',
  args: {
    wait_for_kubelet: defaulted(flag, false, 'Wait until kubelet stays up, even if this task has not started it.'),
  },
})
