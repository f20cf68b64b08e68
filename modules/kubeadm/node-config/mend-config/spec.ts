import type { Component, FileCopy } from '#protocol/config-faults.ts'
import { defineSpec, defineStep, oneOf, optional, required, signature, text } from '#protocol/spec.ts'

/** What a host cannot know by itself. */
export interface Answers {
  copies?: FileCopy[]
  /** Whether CoreDNS forwards to the resolvers of the node. */
  needsResolvers?: boolean
  /** Those of the Node that a renamed host's certificate is for, if they are known. */
  nodeAddresses?: string[]
}

export const mendConfig = defineSpec({
  name: 'mend_config',
  about:
    'Cures the faults that doctor finds in the configuration of kubelet or of containerd, and restarts that service. ' +
    'It takes a lost file from the cluster or from other hosts of the inventory. It refuses if a fault would be left ' +
    'that keeps the service from starting.',
  args: {
    component: required(oneOf('kubelet', 'runtime'), 'Whose configuration to mend.'),
    copy_from: optional(text, 'The host to take a lost or broken file from, whatever this one had of its own.'),
  },
  returns: { mended: 'The ids of the checks whose faults it has cured.' },
  agent: signature<Answers, { mended: string[] }>(),
})

export const surveyConfig = defineStep<
  Answers & { component: Component },
  {
    wants: string[]
    doubtsResolvers: boolean
    /** The Node that a renamed host's certificate is for. */
    claims?: string
    /** The node's name, if its kubelet still runs on a configuration that is lost. */
    stillRuns?: string
  }
>('survey_config')

export const shareConfig = defineStep<{ component: Component; path: string; as: string }, { copies: FileCopy[] }>(
  'share_config',
)

export const askClusterForConfig = defineStep<
  { node?: string; running?: string },
  Omit<Answers, 'copies'> & Pick<FileCopy, 'running'> & { kubeletConfig?: string }
>('ask_cluster_for_config')
