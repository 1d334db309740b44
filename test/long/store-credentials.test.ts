import { expect } from 'vitest';
import { serveS3 } from '../support/s3.ts';
import { test } from '../support/world.ts';

const EXPIRATION = '2999-01-01T00:00:00Z';
const roleKeys = (AccessKeyId) =>
  JSON.stringify({ AccessKeyId, SecretAccessKey: 's', Token: 't', Expiration: EXPIRATION });

/** A store, and one server that plays STS, a container's agent and the instance metadata service. */
async function startServices(world) {
  const s3 = await serveS3();
  world.cleanups.push(s3.close);
  const assumed = `<AccessKeyId>assumed</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
    <SessionToken>t</SessionToken><Expiration>${EXPIRATION}</Expiration>`;
  const roles = await world.site(
    {
      '/': `<AssumeRoleResponse><AssumeRoleResult><Credentials>${assumed}</Credentials></AssumeRoleResult></AssumeRoleResponse>`,
      '/container': roleKeys('container'),
      '/latest/api/token': 'token',
      '/latest/meta-data/iam/security-credentials/': 'crawler',
      '/latest/meta-data/iam/security-credentials/crawler': roleKeys('instance'),
    },
    { host: '127.0.0.1' },
  );
  world.write(
    'aws-config',
    `[profile plain]
region = eu-north-1
aws_access_key_id = profile
aws_secret_access_key = s
[profile role]
role_arn = arn:aws:iam::123456789012:role/crawler
source_profile = plain
`,
  );
  Object.assign(world.env, {
    AWS_CONFIG_FILE: world.path('aws-config'),
    AWS_ENDPOINT_URL_S3: s3.env.AWS_ENDPOINT_URL_S3,
    AWS_ENDPOINT_URL_STS: roles.origin,
    AWS_EC2_METADATA_SERVICE_ENDPOINT: roles.origin,
    AWS_EC2_METADATA_DISABLED: 'false',
    AWS_REGION: '',
    AWS_DEFAULT_REGION: '',
  });
  const signers = () => [...new Set(s3.requests.map(({ signer }) => signer))];
  return { s3, roles, signers };
}

test.concurrent('keys come from the variables, a profile, an assumed role or a container', async ({ world }) => {
  const { s3, roles, signers } = await startServices(world);
  const keys = { AWS_ACCESS_KEY_ID: 'variable', AWS_SECRET_ACCESS_KEY: 's' };
  for (const [env, signer] of [
    [{ ...keys, AWS_PROFILE: 'plain', AWS_DEFAULT_REGION: 'eu-west-3' }, 'variable eu-west-3'],
    [{ AWS_PROFILE: 'plain' }, 'profile eu-north-1'],
    [{ AWS_PROFILE: 'role' }, 'assumed us-east-1'],
    [{ AWS_CONTAINER_CREDENTIALS_FULL_URI: `${roles.origin}/container` }, 'container us-east-1'],
  ]) {
    s3.requests.length = 0;
    const { stderr } = await world.run('export --store s3://pages/p', { env });
    expect(stderr).toMatch(/^[^\n]*There is no crawl[^\n]*\n$/);
    expect(signers()).toEqual([signer]);
  }
  expect(roles.log.map(({ path }) => path)).toEqual(['/', '/container']);
});

test.concurrent("a crawl runs on its machine's role, which is asked for only when there is a store", async ({
  world,
}) => {
  const { roles, signers } = await startServices(world);
  const site = await world.site({ '/': '<title>heron</title>' });
  await world.crawl(`${site.url} --name local`);
  expect(roles.log).toEqual([]);
  await world.crawl(`${site.url} --name n --store s3://pages/p`);
  expect(await world.pages('n --data elsewhere --store s3://pages/p')).toMatchObject([{ title: 'heron' }]);
  expect(signers()).toEqual(['instance us-east-1']);
});
