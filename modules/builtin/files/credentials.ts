import { isSecretName, rememberSecret } from '#controller/secrets/index.ts'
import type { Dict } from '#lib/data.ts'

/** A server may echo what it was sent, and the response is registered. */
export function rememberCredentials(args: { url: string; url_password?: string; headers?: Dict }): void {
  const { url, url_password, headers = {} } = args
  rememberSecret(url_password)
  if (URL.canParse(url)) rememberSecret(new URL(url).password)
  for (const [name, value] of Object.entries(headers)) {
    if (/^(?:authorization|cookie)$/i.test(name) || isSecretName(name.replaceAll('-', '_'))) rememberSecret(value)
  }
}
