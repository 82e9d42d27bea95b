<?php
// Installs the WordPress in the folder $argv[1], with the content that comes as JSON on standard input.
define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = '127.0.0.1';
function wp_new_blog_notification() {}  // sends no mail
require "$argv[1]/wp-load.php";
require ABSPATH . 'wp-admin/includes/upgrade.php';

$content = json_decode(stream_get_contents(STDIN), true);
$admin = wp_install('Field notes', $content['user'], 'admin@example.com', true, '', $content['password'])['user_id'];
wp_set_current_user($admin);
$wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%day%/%postname%/');
create_initial_taxonomies();  // again, for their permalinks
foreach ($content['posts'] as $post) {
    $post += ['post_status' => 'publish', 'post_author' => $admin];
    $post['post_category'] = array_map('wp_create_category', $post['categories'] ?? []);
    $id = wp_insert_post($post);
    foreach ($post['comments'] ?? [] as $text) {
        wp_insert_comment(['comment_post_ID' => $id, 'comment_author' => 'Reader', 'comment_content' => $text]);
    }
}
update_option('active_plugins', ['akismet/akismet.php']);
delete_option('rewrite_rules');  // the first request makes them
