<?php
// What the usual rewrite rules do: a file is served as it is, and index.php answers for any other path.
error_log("\"$_SERVER[REQUEST_METHOD] $_SERVER[REQUEST_URI] HTTP/1.1\"");
$root = $_SERVER['DOCUMENT_ROOT'];
$path = urldecode(explode('?', $_SERVER['REQUEST_URI'])[0]);
if (file_exists($root . $path) || str_contains($path, '.php/')) {
    return false;
}
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
$_SERVER['SCRIPT_FILENAME'] = "$root/index.php";
unset($_SERVER['PATH_INFO']);
chdir($root);
require "$root/index.php";
