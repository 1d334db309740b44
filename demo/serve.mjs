// node demo/serve.mjs [HOST] [PORT]: serves the demo site until it is stopped.
import { serveDemo } from './site.mjs';

const [host = '127.0.0.1', port = '8400'] = process.argv.slice(2);
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(0));
console.log(await serveDemo(host, Number(port)));
