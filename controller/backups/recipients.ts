import { badArguments } from '#lib/errors.ts'

const HINT = 'Give the public key that `age-keygen` prints. It starts with age1.'

/** An empty list is refused, since an unset shell variable must not come to mean a backup in the clear. */
export async function checkRecipients(recipients: string[]): Promise<void> {
  if (recipients.length === 0) throw badArguments('The recipient of the backup is empty.', HINT)
  const encrypter = new (await import('age-encryption')).Encrypter()
  for (const recipient of recipients) {
    try {
      encrypter.addRecipient(recipient)
    } catch {
      // Anything else may be the secret key.
      const what = recipient.startsWith('age1') ? `The recipient ${recipient}` : 'A recipient of the backup'
      throw badArguments(`${what} is not a public key of age.`, HINT)
    }
  }
}
