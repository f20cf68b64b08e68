import { failure, messageOf } from '#lib/errors.ts'
import type { ChangeOf } from '#protocol/change.ts'
import type { ChangeHandler } from '../changes/handler.ts'

export const pullImage: ChangeHandler<ChangeOf<'pull-image'>> = {
  live: true,
  summary: ({ image }) => `pull ${image}`,
  undo: 'nothing',
  async apply({ image }, host) {
    try {
      await host.containers().pull!(image)
    } catch (error) {
      host.signal.throwIfAborted()
      throw failure(
        `The image ${image} cannot be fetched: ${messageOf(error)}`,
        "Check the runtime's way to the registry, or import the image on this host.",
      )
    }
  },
}
