// Runs first in every archived page.
import { confineNavigation } from './navigation.ts';
import { retargetRequests } from './requests.ts';
import { keepTargetsInFrames } from './targets.ts';

document.currentScript?.remove();
retargetRequests();
confineNavigation();
keepTargetsInFrames();
// For browsers that know no Connection-Allowlist.
for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection']) Reflect.deleteProperty(window, name);
// A page that finds no service workers does not wait for one.
Reflect.deleteProperty(Navigator.prototype, 'serviceWorker');
