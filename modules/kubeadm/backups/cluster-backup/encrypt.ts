import { Encrypter } from 'age-encryption'

export async function encrypt(pieces: AsyncIterator<Buffer>, recipients: string[]): Promise<AsyncIterable<Uint8Array>> {
  const encrypter = new Encrypter()
  for (const recipient of recipients) encrypter.addRecipient(recipient)
  // Bun has no ReadableStream.from.
  const plain = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await pieces.next()
      if (next.done) controller.close()
      else controller.enqueue(next.value)
    },
  })
  return encrypter.encrypt(plain)
}
