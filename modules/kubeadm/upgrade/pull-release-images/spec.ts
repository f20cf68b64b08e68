import { defineSpec, required } from '#protocol/spec.ts'
import { version } from '../../releases/arguments.ts'
import { upgradePlan } from '../model.ts'

export const pullReleaseImages = defineSpec({
  name: 'pull_release_images',
  about:
    'Pulls the images that this node will run at a version, as the kubeadm of `fetch_release` lists them. It does not ' +
    'count as a change.',
  args: { version, upgrade: required(upgradePlan, 'The plan.') },
  driftResult: {},
})
