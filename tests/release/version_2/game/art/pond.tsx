<tileset name="Pond" tilewidth="2" tileheight="2" tilecount="8" columns="4">
<image source="sheet.png" width="8" height="4"/>
<tile id="0"><animation><frame tileid="0" duration="100"/><frame tileid="1" duration="200"/></animation></tile>
</tileset>
