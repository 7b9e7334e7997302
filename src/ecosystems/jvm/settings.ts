/** Files on the class path that steer a test library, wherever they lie. */
export const LIBRARY_SETTINGS =
  /(^|\/)(junit-platform\.properties|testng[^/]*\.xml|META-INF\/services\/(org\.(junit|testng|opentest4j)|junit)\.[^/]*|mockito-extensions\/[^/]*|kotest\.properties)$/;
