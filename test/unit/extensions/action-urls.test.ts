import { expect, test } from 'vitest';
import { settingsOf } from '../../../libs/config/index.ts';
import { harmOf } from '../../../libs/extensions/actions/index.ts';
import { actionIn } from '../../../libs/extensions/actions/url-test.ts';

const SITE = 'https://site.example';
const HEX = '0a1b2c3d4e5f60718293a4b5c6d7e8f9';
const DRUPAL = 'Zk3x_9Qm-Lr7Tn2Vb8Yc4Wd6Xe1Af5Bg0Ch9Di8Ej7F';

/** A link a line: its path, and then its text. */
const linksIn = (text) =>
  text.split('\n').map((line) => {
    const [path, ...words] = line.trim().split(' ');
    return { path, anchor: words.join(' ') };
  });

const WITH_TOKENS = linksIn(`/wp-admin/post.php?post=4&action=trash&_wpnonce=5f2a91c0de
  /doku.php?id=start&do=revert&sectok=8c1e77aa90b3
  /x?authenticity_token=abc%2Bdef
  /x?csrfmiddlewaretoken=Zx81
  /x?_token=Zx81
  /x?__RequestVerificationToken=Zx81
  /course/view.php?id=2&hide=3&sesskey=Ab3dE6gH9j
  /index.php?title=A&action=rollback&token=${HEX}%2B%5C
  /index.php?option=com_x&${HEX}=1
  /index.php?action=x;topic=1.0;e3f91ab=${HEX}
  /viewtopic.php?t=4&bookmark=1&hash=1a2b3c4d
  /index.php?hash=1a2b3c4d&mark=forums
  /comment/4/approve?token=${DRUPAL}
  /admin/reports/status/run-cron?token=${DRUPAL}
  /flag/flag/bookmark/4?token=${DRUPAL}
  /checkout/cart/add/product/4/form_key/Ab3dE6gH9jK2mN5p/
  /secure/VoteOrWatchIssue.jspa?atl_token=AB12-CD34
  /job/site/x?Jenkins-Crumb=${HEX}
  /vote?id=4&how=up&auth=${HEX}
  /newsletter/unsubscribe?token=${HEX}
  /i.php?n=4&token=${HEX} Delete`);

const COMMANDS = linksIn(`/orders/7/cancel
  /orders/2024/cancel
  /orders/A-17/cancel-order
  /orders/7/cancel.html
  /admin/auth/user/4/delete/
  /node/4/revisions/9/revert
  /?q=node/4/delete
  /index.php?r=post%2Fdelete&id=4
  /blog/my-post/delete
  /articles/delete/4
  /docs/4/delete
  /files/delete/report.pdf
  /account/delete-account
  /account/close
  /users/ada/follow
  /issues/4/edit
  /projects/site/wiki/Start/edit
  /posts/4/archive
  /cache/clear
  /notifications/mark_all_read
  /cart/add/4
  /shop?add-to-cart=4
  /user_delete.php?u=4
  /deleteuser.php
  /job/site/doDelete
  /job/site/4/toggleLogKeep
  /job/site/build?delay=0sec Build Now
  /doku.php?id=start&do=edit
  /doku.php?id=start&do[save]=1
  /index.php?title=A&action=purge
  /index.php?title=A&action=watch
  /posting.php?mode=soft_delete&p=4
  /index.php?task=articles.unpublish&cid[]=4
  /comment.php?action=deletecomment&c=4
  /wp-admin/post.php?post=4&action=edit
  /wp-admin/post-new.php
  /wp-admin/?welcome=0 Dismiss
  /tasks/4/mark-done
  /users/4/make_admin
  /job/site/lastBuild/stop
  /pages/about/edit
  /bin/edit/Main/WebHome
  /issues/4?issue%5Bstate_event%5D=close
  /index.php?page=delete&id=4
  /course/edit.php?id=2
  /list?delete=4
  /posts/4?_method=DELETE
  /item.php?id=4&op=3 Delete
  /beitrag/4/l%C3%B6schen
  /index.php?aktion=loeschen&nr=4
  /commandes/4/annuler
  /pedidos/4/eliminar
  /item/4/%E5%88%A0%E9%99%A4`);

const DOCUMENTS = linksIn(`/help/how-to-delete-a-file How to delete a file
  /how-to-delete-a-file Delete a file
  /help/delete-account Delete account
  /help/42 Delete account
  /docs/api/delete DELETE
  /docs/15/sql-delete.html DELETE
  /library/remove.html remove
  /wiki/Delete Delete
  /wiki/Cancel_culture Cancel culture
  /cancel-culture Cancel culture
  /2024/05/restore Restore
  /questions/123/delete-file Delete file
  /t/remove-user/123 Remove user
  /threads/delete-account.123/ Delete account
  /users/mark Mark
  /products/lock Lock
  /tags/delete delete
  /ada/site/blob/main/src/delete
  /search?q=delete
  /doku.php?id=delete Delete
  /article.php?id=7 Cancel order
  /orders/7 Cancel
  /orders?status=cancelled
  /cancellation-policy
  /delete-account.pdf Delete account
  /icons/delete.png
  /static/delete/icon.svg
  /mail/trash Trash
  /wp-admin/edit.php?post_status=trash&post_type=post Trash
  /wp-admin/edit-comments.php?user_id=1
  /list?start=0 Cancel
  /index.php?title=Delete&action=history Delete
  /index.php?title=Talk:A&action=view
  /doku.php?id=start&do=revisions
  /archive/2024 Archive
  /users/ada/archive Archive
  /watch?id=4 Watch
  /users/ada/followers
  /list?start=20&reset=1&hide_read=1
  /annonces?annonce=12345
  /list?pageToken=${HEX} Next
  /archive?token=${HEX} Older
  /list?token=${DRUPAL} Next
  /list?continuation-token=${HEX}&next_token=${HEX}
  /download/4?token=${DRUPAL} Save
  /a.zip?X-Amz-Security-Token=${HEX}&X-Amz-Signature=${HEX}
  /get?nonce=${HEX}&expires=1900000000&signature=${HEX}
  /styles/large/a.jpg?itok=Ab3dE6gH
  /doku.php?id=start&do=login&sectok=
  /docs/csrf/overview
  /search?q=csrf_token
  /go?to=%2Fx%3F_wpnonce%3D5f2a91c0de`);

const actingAmong = (links, hasCredentials) =>
  links.filter(({ path, anchor }) => actionIn(SITE + path, hasCredentials, anchor));

test('a link with an anti-forgery token acts, in any crawl', () => {
  expect(actingAmong(WITH_TOKENS, false)).toEqual(WITH_TOKENS);
  expect(actingAmong(WITH_TOKENS, true)).toEqual(WITH_TOKENS);
});

test('a command acts only with a credential', () => {
  expect(actingAmong(COMMANDS, true)).toEqual(COMMANDS);
  expect(actingAmong(COMMANDS, false)).toEqual([]);
});

test('pages about actions, paging tokens and signed downloads are read', () => {
  expect(actingAmong(DOCUMENTS, true)).toEqual([]);
});

test.each([
  [{ cookies: 'cookies.txt' }, '/orders/7/cancel', 'action'],
  [{ basicAuth: 'ada:secret' }, '/orders/7/cancel', 'action'],
  [{ header: 'X-Api-Key: secret' }, '/orders/7/cancel', 'action'],
  [{ header: 'Accept-Language: de' }, '/orders/7/cancel', undefined],
  [{ cookies: 'cookies.txt', followActions: true }, '/orders/7/cancel?csrf=abc', undefined],
  [{ cookies: 'cookies.txt', followActions: true }, '/logout', 'logout'],
  [{}, '/logout', undefined],
])('under %j, a request for %s is refused as %s', (options, path, reason) => {
  expect(harmOf(SITE + path, settingsOf(options))?.reason).toBe(reason);
});
