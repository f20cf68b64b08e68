import { defineStep } from '#protocol/spec.ts'
import type { SavedNode } from '../model.ts'

export const admitNode = defineStep<{ name: string; node?: SavedNode }, { id: string }>('admit_node')

export const armToken = defineStep<{ id: string; secret: string }>('arm_token')

export const shareKeys = defineStep<{ certificate_key: string }>('share_keys')
